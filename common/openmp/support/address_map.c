#include "common/openmp/support/address_map.h"

#include "common/openmp/support/private_memory.h"

static AddressMapEntry *entry_for(const AddressMap *map, uintptr_t key) {
    size_t at = (key * 0x9e3779b97f4a7c15U) >> 32;
    while (1) {
        AddressMapEntry *entry = &map->entries[at++ & (map->capacity - 1)];
        if (entry->item == NULL || entry->key == key)
            return entry;
    }
}

static void grow(AddressMap *map) {
    AddressMap larger = {.capacity = map->capacity ? 2 * map->capacity : 8, .count = map->count};
    larger.entries = private_new(larger.capacity, sizeof *larger.entries);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].item != NULL)
            *entry_for(&larger, map->entries[i].key) = map->entries[i];
    private_free(map->entries);
    *map = larger;
}

void *address_map_find(const AddressMap *map, uintptr_t key) {
    return map->capacity > 0 ? entry_for(map, key)->item : NULL;
}

void *address_map_get(AddressMap *map, uintptr_t key, size_t item_bytes) {
    if (2 * map->count >= map->capacity)
        grow(map);
    AddressMapEntry *entry = entry_for(map, key);
    if (entry->item == NULL) {
        *entry = (AddressMapEntry){key, private_new(1, item_bytes)};
        map->count++;
    }
    return entry->item;
}

void address_map_free(AddressMap *map) {
    for (size_t i = 0; i < map->capacity; i++)
        private_free(map->entries[i].item);
    private_free(map->entries);
    *map = (AddressMap){0};
}
