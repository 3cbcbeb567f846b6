#include "grader/class/support/string_map.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/memory.h"
#include "common/base/text.h"

enum { FIRST_CAPACITY = 16 };

// The slot that holds the key, or the empty one where it belongs (linear probing).
static StringMapSlot *find_slot(const StringMap *map, const char *key) {
    size_t index = hash_string(HASH_START, key) % map->capacity;
    while (map->slots[index].key != NULL && strcmp(map->slots[index].key, key) != 0)
        index = (index + 1) % map->capacity;
    return &map->slots[index];
}

static void grow(StringMap *map) {
    StringMap old = *map;
    map->capacity = old.capacity > 0 ? 2 * old.capacity : FIRST_CAPACITY;
    map->slots = memory_new(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key != NULL)
            *find_slot(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

bool string_map_has(const StringMap *map, const char *key) {
    return map->count > 0 && find_slot(map, key)->key != NULL;
}

long string_map_get(const StringMap *map, const char *key) {
    return string_map_has(map, key) ? find_slot(map, key)->value : STRING_MAP_ABSENT;
}

void string_map_set(StringMap *map, const char *key, long value) {
    if (2 * map->count >= map->capacity)
        grow(map);
    StringMapSlot *slot = find_slot(map, key);
    if (slot->key == NULL) {
        slot->key = text_copy(key);
        map->count++;
    }
    slot->value = value;
}

void string_map_free(StringMap *map) {
    for (size_t i = 0; i < map->capacity; i++)
        free(map->slots[i].key);
    free(map->slots);
    *map = (StringMap){0};
}
