// A hash table from strings to numbers, which are usually indices into a list.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *key; // NULL in an empty slot.
    long value;
} StringMapSlot;

// Starts as {0}.
typedef struct {
    StringMapSlot *slots;
    size_t capacity; // 0 or a power of two.
    size_t count;
} StringMap;

enum { STRING_MAP_ABSENT = -1 };

// Returns the key's value, or STRING_MAP_ABSENT.
long string_map_get(const StringMap *map, const char *key);
bool string_map_has(const StringMap *map, const char *key);
// Copies the key. Replaces any earlier value.
void string_map_set(StringMap *map, const char *key, long value);
void string_map_free(StringMap *map);
