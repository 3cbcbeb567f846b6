#include "common/sim/ptx/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

// The fuzz tests give each allocation its own chunk, so that AddressSanitizer sees overruns.
#ifdef ARENA_SEPARATE_CHUNKS
enum { CHUNK_WORDS = 0 };
#else
enum { CHUNK_WORDS = 8192 };
#endif

struct PtxArena {
    PtxArena *older;
    size_t used, capacity;
    uint64_t words[];
};

void *arena_new(PtxArena **arena, size_t bytes) {
    size_t words = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    PtxArena *chunk = *arena;
    if (chunk == NULL || chunk->used + words > chunk->capacity) {
        size_t capacity = words > CHUNK_WORDS ? words : CHUNK_WORDS;
        chunk = memory_new(1, sizeof *chunk + capacity * sizeof(uint64_t));
        chunk->older = *arena;
        chunk->capacity = capacity;
        *arena = chunk;
    }
    chunk->used += words;
    return chunk->words + chunk->used - words;
}

void *arena_copy(PtxArena **arena, const void *from, size_t bytes) {
    void *copy = arena_new(arena, bytes + 1);
    return bytes ? memcpy(copy, from, bytes) : copy;
}

char *arena_copy_printable(PtxArena **arena, const char *name, size_t max_bytes) {
    char *copy = arena_copy(arena, name, strnlen(name, max_bytes));
    for (char *at = copy; *at != '\0'; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    return copy;
}

void arena_free(PtxArena *arena) {
    while (arena != NULL) {
        PtxArena *older = arena->older;
        free(arena);
        arena = older;
    }
}
