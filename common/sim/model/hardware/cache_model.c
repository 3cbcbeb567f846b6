#include "common/sim/model/hardware/cache_model.h"

#include <stdlib.h>

#include "common/base/memory.h"

enum { WAYS = 4 };

CacheModel cache_new(size_t line_count) {
    if (line_count == 0)
        return (CacheModel){0};
    // With an odd number of sets, power-of-two strides use all the sets, as they do on hardware.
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
    // Each set is sorted by last use, most recent first.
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
