// A hash table from addresses, or other numbers, to items of one size, in the probe's own heap.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t key;
    void *item; // NULL in an unused entry.
} AddressMapEntry;

// Starts as {0}.
typedef struct {
    AddressMapEntry *entries;
    size_t capacity;
    size_t count;
} AddressMap;

// NULL if the key is new.
void *address_map_find(const AddressMap *map, uintptr_t key);

// Adds a zeroed item if the key is new. An item never moves.
void *address_map_get(AddressMap *map, uintptr_t key, size_t item_bytes);

// Frees every item and leaves the map empty.
void address_map_free(AddressMap *map);
