// A case's arrays and numbers.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/check/run.h"

// This is NaN as a float, and two of it are NaN as a double. As an int it is -678491.
static const uint32_t poison = 0xfff5a5a5;
static const unsigned char byte_poison = 0xa5;

static const size_t item_sizes[] = {
    [ITEM_BYTE] = 1,
    [ITEM_INT] = sizeof(int),
    [ITEM_UNSIGNED] = sizeof(unsigned),
    [ITEM_LONG] = sizeof(long),
    [ITEM_FLOAT] = sizeof(float),
    [ITEM_DOUBLE] = sizeof(double),
};

void *case_scratch(Run *run, long count, size_t item_bytes) {
    run->scratch = memory_grow(run->scratch, run->scratch_count, sizeof *run->scratch);
    return run->scratch[run->scratch_count++] = memory_new(count, item_bytes);
}

static void fill_with_poison(const Array *array) {
    size_t bytes = call_array_bytes(array->slot);
    if (array->type == ITEM_BYTE) {
        memset(array->items, byte_poison, bytes);
        return;
    }
    uint32_t *words = array->items;
    for (size_t i = 0; i < bytes / sizeof poison; i++)
        words[i] = poison;
}

static void *add_array(Run *run, const char *name, ItemType type, long rows, long columns,
                       Role role) {
    void *items = case_scratch(run, rows * columns, item_sizes[type]);
    Call *call = &run->call;
    if (call->array_count == CALL_MOST_ARRAYS || strlen(name) >= CALL_NAME_BYTES) {
        run_misuse(run, "the array \"%s\" is one too many, or its name is too long", name);
        return items;
    }
    CallArray *slot = &call->arrays[call->array_count];
    *slot = (CallArray){.role = role,
                        .place = run->place,
                        .item_bytes = item_sizes[type],
                        .count = rows * columns,
                        .offset = call->shared_bytes};
    snprintf(slot->name, sizeof slot->name, "%s", name);
    // Arrays start on a cache line, but not all at the same place in a page, where they would
    // compete for the same sets of the cache.
    call->shared_bytes += (call_array_bytes(slot) + 63) / 64 * 64 + 320;
    Array *array = &run->arrays[call->array_count++];
    *array = (Array){.slot = slot, .type = type, .rows = rows, .columns = columns, .items = items};
    if (role == ROLE_OUTPUT)
        fill_with_poison(array);
    return items;
}

void case_place(Run *run, Place place) {
    run->place = place;
}

void *case_input(Run *run, const char *name, ItemType type, long rows, long columns) {
    return add_array(run, name, type, rows, columns, ROLE_INPUT);
}

void *case_output(Run *run, const char *name, ItemType type, long rows, long columns) {
    return add_array(run, name, type, rows, columns, ROLE_OUTPUT);
}

void *case_update(Run *run, const char *name, ItemType type, long rows, long columns) {
    return add_array(run, name, type, rows, columns, ROLE_BOTH);
}

void case_number(Run *run, const char *name, double value) {
    if (run->call.number_count == CALL_MOST_NUMBERS || strlen(name) >= CALL_NAME_BYTES) {
        run_misuse(run, "the number \"%s\" is one too many, or its name is too long", name);
        return;
    }
    CallNumber *number = &run->call.numbers[run->call.number_count++];
    snprintf(number->name, sizeof number->name, "%s", name);
    number->value = value;
}

Array *run_array(Run *run, const void *items) {
    for (int i = 0; i < run->call.array_count; i++)
        if (run->arrays[i].items == items)
            return &run->arrays[i];
    run_misuse(run, "it passed a pointer that is not the start of one of the case's arrays");
    return NULL;
}

void case_fill_random(Run *run, void *items, double low, double high) {
    const Array *array = run_array(run, items);
    Random random = run->random; // A copy that the compiler can keep in a register.
    for (size_t i = 0; array != NULL && i < array->slot->count; i++) {
        if (array->type == ITEM_FLOAT)
            ((float *)items)[i] = (float)(low + (high - low) * random_fraction(&random));
        else if (array->type == ITEM_DOUBLE)
            ((double *)items)[i] = low + (high - low) * random_fraction(&random);
        else if (array->type == ITEM_LONG)
            ((long *)items)[i] = random_between(&random, (long)low, (long)high);
        else if (array->type == ITEM_BYTE)
            ((unsigned char *)items)[i] = random_between(&random, (long)low, (long)high);
        else
            ((unsigned *)items)[i] = random_between(&random, (long)low, (long)high);
    }
    run->random = random;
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
