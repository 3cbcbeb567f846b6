// Many small allocations that are all freed together.
#pragma once

#include <stddef.h>

typedef struct PtxArena PtxArena; // An empty arena is NULL.

// Returns zeroed memory, aligned for any of the reader's types.
void *arena_new(PtxArena **arena, size_t bytes);
// The copy is followed by a zero byte, so it serves for strings too.
void *arena_copy(PtxArena **arena, const void *from, size_t bytes);
void arena_free(PtxArena *arena);
// Copies at most `max_bytes` of a name that messages will show. Control characters become `?`, so
// that the name cannot add a line to a message or send a command to a terminal.
char *arena_copy_printable(PtxArena **arena, const char *name, size_t max_bytes);
