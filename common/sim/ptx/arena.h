// An arena allocator: it makes many small allocations and frees them all together. Never pass one
// of its allocations to free.
#pragma once

#include <stddef.h>

typedef struct PtxArena PtxArena; // An empty arena is NULL.

// Returns memory that is filled with zeros and aligned to 8 bytes.
void *arena_new(PtxArena **arena, size_t bytes);
// The copy is followed by a zero byte, so this also copies strings.
void *arena_copy(PtxArena **arena, const void *from, size_t bytes);
void arena_free(PtxArena *arena);
// Copies at most `max_bytes` of a name that messages will show. Control characters become `?`, so
// that the name cannot add a line to a message or send a command to a terminal.
char *arena_copy_printable(PtxArena **arena, const char *name, size_t max_bytes);
