// Remembers which lines were used lately. It holds no data: it only tells hits from misses.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t line;
    uint32_t owner;
    uint8_t present, dirty; // A bit for each sector, kept by the caller.
} CacheLine;

typedef struct {
    CacheLine *lines;
    uint32_t set_count;
    CacheLine no_cache_line; // Stands in when there is no cache at all.
} CacheModel;

CacheModel cache_new(size_t line_count);
void cache_free(CacheModel *cache);

// Finds the line, or brings it in with no sector present. The pointer lasts until the next call.
// Lines of different owners never match, so a new owner sees an empty cache at no cost.
CacheLine *cache_touch(CacheModel *cache, uint32_t owner, uint64_t line);
