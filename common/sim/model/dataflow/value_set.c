#include "common/sim/model/dataflow/value_set.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

enum { SHORT_WINDOW = 4, LONG_WINDOW = 16, BITS_PER_WINDOW = 32 };

void value_set_add(ValueSet *set, uint8_t *bytes, size_t count, size_t item_bytes) {
    if (count < LONG_WINDOW) {
        free(bytes);
        return;
    }
    set->arrays = memory_grow(set->arrays, set->array_count, sizeof(ValueArray));
    set->arrays[set->array_count++] =
        (ValueArray){bytes, count, item_bytes < SHORT_WINDOW ? item_bytes : SHORT_WINDOW};
}

static uint64_t bit_for(const ValueSet *set, const uint8_t *window) {
    uint64_t hash = 0;
    for (size_t at = 0; at < set->window; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, window + at, sizeof word);
        hash = ((hash ^ hash >> 29) + word + 1) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> (64 - set->hash_bits);
}

static bool is_set(const ValueSet *set, uint64_t bit) {
    return set->bits[bit / 64] >> bit % 64 & 1;
}

// Returns how many windows were in the set already.
static size_t fill(ValueSet *set, size_t window) {
    size_t repeats = 0;
    free(set->bits);
    set->bits = memory_new((size_t)1 << set->hash_bits >> 6, sizeof *set->bits);
    set->window = window;
    for (const ValueArray *array = set->arrays; array < set->arrays + set->array_count; array++) {
        for (size_t at = 0; at + window <= array->count; at += array->step) {
            uint64_t bit = bit_for(set, array->bytes + at);
            repeats += is_set(set, bit);
            set->bits[bit / 64] |= UINT64_C(1) << bit % 64;
        }
    }
    return repeats;
}

void value_set_finish(ValueSet *set) {
    size_t windows = 0;
    for (size_t i = 0; i < set->array_count; i++)
        windows += set->arrays[i].count / set->arrays[i].step;
    if (windows == 0)
        return;
    for (set->hash_bits = 6; (size_t)1 << set->hash_bits < windows * BITS_PER_WINDOW;)
        set->hash_bits++;
    // Where values repeat, as small integers do, one word would match by chance.
    if (fill(set, SHORT_WINDOW) > windows / 4)
        fill(set, LONG_WINDOW);
}

void value_set_free(ValueSet *set) {
    for (size_t i = 0; i < set->array_count; i++)
        free(set->arrays[i].bytes);
    free(set->arrays);
    free(set->bits);
    *set = (ValueSet){0};
}

bool value_set_has(const ValueSet *set, const uint8_t *piece, size_t piece_bytes, size_t at) {
    if (set->bits == NULL)
        return false;
    if (piece_bytes < set->window)
        return true; // It is too short to judge.
    size_t last = piece_bytes - set->window;
    return is_set(set, bit_for(set, piece + (at < last ? at : last)));
}
