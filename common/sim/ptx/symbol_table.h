// A hash table of what names stand for. The same name may stand for something else in each scope.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/sim/ptx/arena.h"

typedef enum {
    NAME_REGISTER,       // `index` is -1 until an instruction uses it.
    NAME_REGISTER_RANGE, // "%r<" for `.reg .b32 %r<9>`; `index` is 9.
    NAME_VARIABLE,
    NAME_FUNCTION,
    NAME_LABEL,
    NAME_SOURCE, // A source file or a place in one.
} NameKind;

typedef struct Name {
    const char *text;
    int scope;
    NameKind kind;
    int index;
    struct Name *next; // In its bucket.
} Name;

// Starts as {0}.
typedef struct {
    Name **buckets;
    size_t bucket_count, count;
    uint64_t lookup_bytes; // Hashed and compared so far, for a caller that limits its time.
    PtxArena *arena;
} Names;

Name *names_find(Names *names, int scope, const char *text);
// Replaces whatever the name stood for in this scope. The text is copied.
Name *names_set(Names *names, int scope, const char *text, NameKind kind, int index);
void names_free(Names *names);
