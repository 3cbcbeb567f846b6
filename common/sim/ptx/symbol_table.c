#include "common/sim/ptx/symbol_table.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/memory.h"

static PtxSymbol **bucket_of(const SymbolTable *symbols, int scope, const char *text) {
    uint64_t hash = hash_string(hash_bytes(HASH_START, &scope, sizeof scope), text);
    return &symbols->buckets[(hash ^ hash >> 32) & (symbols->bucket_count - 1)];
}

static void insert(SymbolTable *symbols, PtxSymbol *symbol) {
    PtxSymbol **bucket = bucket_of(symbols, symbol->scope, symbol->text);
    symbol->next = *bucket;
    *bucket = symbol;
}

static void grow(SymbolTable *symbols) {
    PtxSymbol **old = symbols->buckets;
    size_t old_count = symbols->bucket_count;
    symbols->bucket_count = old_count ? 2 * old_count : 256;
    symbols->buckets = memory_new(symbols->bucket_count, sizeof(PtxSymbol *));
    for (size_t i = 0; i < old_count; i++)
        for (PtxSymbol *symbol = old[i], *next; symbol != NULL; symbol = next) {
            next = symbol->next;
            insert(symbols, symbol);
        }
    free(old);
}

PtxSymbol *symbols_find(SymbolTable *symbols, int scope, const char *text) {
    if (symbols->count == 0)
        return NULL;
    size_t bytes = strlen(text) + 1;
    symbols->lookup_bytes += bytes;
    for (PtxSymbol *symbol = *bucket_of(symbols, scope, text); symbol != NULL;
         symbol = symbol->next) {
        symbols->lookup_bytes += bytes;
        if (symbol->scope == scope && strcmp(symbol->text, text) == 0)
            return symbol;
    }
    return NULL;
}

PtxSymbol *symbols_set(SymbolTable *symbols, int scope, const char *text, SymbolKind kind,
                       int index) {
    PtxSymbol *symbol = symbols_find(symbols, scope, text);
    if (symbol == NULL) {
        if (symbols->count++ == symbols->bucket_count)
            grow(symbols);
        symbol = arena_new(&symbols->arena, sizeof *symbol);
        symbol->text = arena_copy(&symbols->arena, text, strlen(text));
        symbol->scope = scope;
        insert(symbols, symbol);
    }
    symbol->kind = kind;
    symbol->index = index;
    return symbol;
}

void symbols_free(SymbolTable *symbols) {
    free(symbols->buckets);
    arena_free(symbols->arena);
}
