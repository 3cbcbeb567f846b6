// Recognises data that the host has moved but not changed. The simulator cannot watch host code, so
// it compares values: a word "is in" a set of arrays if one of them holds the same bytes.
//
// The set is a Bloom filter with one hash function, so about 3% of other data is accepted too.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    size_t count;
    size_t step; // Items start this many bytes apart.
} ValueArray;

// Starts as {0}.
typedef struct {
    ValueArray *arrays;
    size_t array_count;
    uint64_t *bits; // NULL until value_set_finish, and if the set is empty.
    int hash_bits;
    size_t window; // How many bytes are compared at a time.
} ValueSet;

// Takes over `bytes`, which must come from malloc.
void value_set_add(ValueSet *set, uint8_t *bytes, size_t count, size_t item_bytes);
// Call this after the last array has been added.
void value_set_finish(ValueSet *set);
void value_set_free(ValueSet *set);

// Whether the word that starts `at` bytes into this piece of data is in the set.
bool value_set_has(const ValueSet *set, const uint8_t *piece, size_t piece_bytes, size_t at);
