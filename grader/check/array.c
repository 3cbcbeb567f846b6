#include "grader/check/array.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

// This is NaN as a float, and two of it are NaN as a double. As an int it is -678491.
static const uint32_t poison = 0xfff5a5a5;
static const unsigned char byte_poison = 0xa5;

void *array_reserve_blank(size_t bytes) {
    void *items = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return items != MAP_FAILED ? items : NULL;
}

// A loop that fills an array starts with its first page.
bool array_blank_was_touched(const Array *array) {
    const unsigned char *first = array->items;
    for (size_t i = 0; array->is_reserved && i < 4096; i++)
        if (first[i] != 0)
            return true;
    return false;
}

void array_release_blank(const Array *array) {
    if (array->is_reserved)
        munmap(array->items, call_array_bytes(array->slot));
}

void array_fill_with_poison(const Array *array) {
    size_t bytes = call_array_bytes(array->slot);
    if (array->type == ITEM_BYTE) {
        memset(array->items, byte_poison, bytes);
        return;
    }
    uint32_t *words = array->items;
    for (size_t i = 0; i < bytes / sizeof poison; i++)
        words[i] = poison;
}

double array_item(const Array *array, const void *items, long index) {
    switch (array->type) {
    case ITEM_BYTE:
        return ((const unsigned char *)items)[index];
    case ITEM_INT:
        return ((const int *)items)[index];
    case ITEM_UNSIGNED:
        return ((const unsigned *)items)[index];
    case ITEM_LONG:
        return (double)((const long *)items)[index];
    case ITEM_FLOAT:
        return ((const float *)items)[index];
    default:
        return ((const double *)items)[index];
    }
}

bool array_is_poison(const Array *array, long index) {
    if (array->slot->role != ROLE_OUTPUT)
        return false;
    if (array->type == ITEM_BYTE)
        return ((const unsigned char *)array->items)[index] == byte_poison;
    const uint32_t twice[] = {poison, poison};
    size_t bytes = array->slot->item_bytes;
    return memcmp((const char *)array->items + index * bytes, twice, bytes) == 0;
}

bool array_is_wrong(const Array *array, const ExpectedCell *expectation) {
    double got = array_item(array, array->items, expectation->index);
    // Written so that NaN, which fails every comparison, is wrong.
    return !(got == expectation->right || fabs(got - expectation->right) <= expectation->tolerance);
}
