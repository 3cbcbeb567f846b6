// A hash table of what names stand for. The same name may stand for something else in each scope.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/sim/ptx/arena.h"

typedef enum {
    SYMBOL_REGISTER,       // `index` is -1 until an instruction uses it.
    SYMBOL_REGISTER_RANGE, // "%r<" for `.reg .b32 %r<9>`; `index` is 9.
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_LABEL,
    SYMBOL_SOURCE, // A source file or a place in one.
} SymbolKind;

typedef struct PtxSymbol {
    const char *text;
    int scope;
    SymbolKind kind;
    int index;
    struct PtxSymbol *next; // In its bucket.
} PtxSymbol;

// Starts as {0}.
typedef struct {
    PtxSymbol **buckets;
    size_t bucket_count, count;
    uint64_t lookup_bytes; // Hashed and compared so far, for a caller that limits its time.
    PtxArena *arena;
} SymbolTable;

PtxSymbol *symbols_find(SymbolTable *symbols, int scope, const char *text);
// Replaces whatever the name stood for in this scope. The text is copied.
PtxSymbol *symbols_set(SymbolTable *symbols, int scope, const char *text, SymbolKind kind,
                       int index);
void symbols_free(SymbolTable *symbols);
