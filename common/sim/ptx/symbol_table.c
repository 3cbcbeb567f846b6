#include "common/sim/ptx/symbol_table.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/memory.h"

static Name **bucket_of(const Names *names, int scope, const char *text) {
    uint64_t hash = hash_string(hash_bytes(HASH_START, &scope, sizeof scope), text);
    return &names->buckets[(hash ^ hash >> 32) & (names->bucket_count - 1)];
}

static void insert(Names *names, Name *name) {
    Name **bucket = bucket_of(names, name->scope, name->text);
    name->next = *bucket;
    *bucket = name;
}

static void grow(Names *names) {
    Name **old = names->buckets;
    size_t old_count = names->bucket_count;
    names->bucket_count = old_count ? 2 * old_count : 256;
    names->buckets = memory_new(names->bucket_count, sizeof(Name *));
    for (size_t i = 0; i < old_count; i++)
        for (Name *name = old[i], *next; name != NULL; name = next) {
            next = name->next;
            insert(names, name);
        }
    free(old);
}

Name *names_find(Names *names, int scope, const char *text) {
    if (names->count == 0)
        return NULL;
    size_t bytes = strlen(text) + 1;
    names->lookup_bytes += bytes;
    for (Name *name = *bucket_of(names, scope, text); name != NULL; name = name->next) {
        names->lookup_bytes += bytes;
        if (name->scope == scope && strcmp(name->text, text) == 0)
            return name;
    }
    return NULL;
}

Name *names_set(Names *names, int scope, const char *text, NameKind kind, int index) {
    Name *name = names_find(names, scope, text);
    if (name == NULL) {
        if (names->count++ == names->bucket_count)
            grow(names);
        name = arena_new(&names->arena, sizeof *name);
        name->text = arena_copy(&names->arena, text, strlen(text));
        name->scope = scope;
        insert(names, name);
    }
    name->kind = kind;
    name->index = index;
    return name;
}

void names_free(Names *names) {
    free(names->buckets);
    arena_free(names->arena);
}
