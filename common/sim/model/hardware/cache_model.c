#include "common/sim/model/hardware/cache_model.h"

#include <stdlib.h>

#include "common/base/memory.h"

enum { WAYS = 4 };

CacheModel cache_new(size_t line_count) {
    if (line_count == 0)
        return (CacheModel){0};
    // An odd number of sets spreads out strides that are powers of two, as hardware's hashes do.
    uint32_t set_count = line_count / WAYS | 1;
    return (CacheModel){.lines = memory_new(set_count, WAYS * sizeof(CacheLine)),
                        .set_count = set_count};
}

void cache_free(CacheModel *cache) {
    free(cache->lines);
}

CacheLine *cache_touch(CacheModel *cache, uint32_t owner, uint64_t line) {
    CacheLine wanted = {.line = line, .owner = owner};
    if (cache->set_count == 0) {
        cache->no_cache_line = wanted;
        return &cache->no_cache_line;
    }
    // A set is kept in order of use, the latest first.
    CacheLine *set = &cache->lines[(size_t)((uint32_t)line % cache->set_count) * WAYS];
    CacheLine moving = wanted;
    for (int way = 0; way < WAYS; way++) {
        CacheLine here = set[way];
        set[way] = moving;
        if (here.line == line && here.owner == owner) {
            set[0] = here;
            break;
        }
        moving = here;
    }
    return &set[0];
}
