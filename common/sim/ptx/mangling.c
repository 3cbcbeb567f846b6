#include "common/sim/ptx/mangling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

typedef struct {
    const char *start; // NULL if there is none.
    size_t length;
} NameSlice;

// identifier = LENGTH CHARACTERS
static NameSlice identifier_at(const char *at) {
    if (!isdigit((unsigned char)*at))
        return (NameSlice){0};
    char *start;
    size_t length = strtoul(at, &start, 10);
    return length > 0 && strnlen(start, length) == length ? (NameSlice){start, length}
                                                          : (NameSlice){0};
}

// Skips one piece of a nested name whose digits are not an identifier's length.
static const char *skip_code(const char *at, int *depth) {
    if (at[0] == 'L' && *depth > 1 && at[1] != '_' && at[1] != 'N') { // A literal: Li32E.
        NameSlice type = identifier_at(at + 1);
        at = type.start ? type.start + type.length : at;
        at += strcspn(at, "E");
        return at + (*at != '\0');
    }
    if (strchr("STA", at[0]) && !islower((unsigned char)at[1])) { // S0_, T_ or A3_.
        at += strcspn(at, "_");
        return at + (*at != '\0');
    }
    if (strchr("CD", at[0]) && at[1] != '\0') // A constructor or destructor.
        return at + 2;
    if (strchr("NIXJF", *at) || (*at == 'L' && *depth > 1))
        ++*depth;
    if (*at == 'E')
        --*depth;
    return at + 1;
}

// nested = "N" (identifier | "I" arguments "E")* "E"
static NameSlice last_of_nested(const char *at) {
    NameSlice last = {0};
    for (int depth = 1; depth > 0 && *at;) {
        NameSlice word = identifier_at(at);
        if (word.start == NULL && isdigit((unsigned char)*at))
            break;
        if (word.start && depth == 1)
            last = word;
        at = word.start ? word.start + word.length : skip_code(at, &depth);
    }
    return last;
}

// local = "Z" function "E" identifier discriminator?
// The function's parameters are hard to skip, so we look for the identifier that ends the name.
static NameSlice local_identifier(const char *at) {
    for (at = strchr(at, 'E'); at != NULL; at = strchr(at + 1, 'E')) {
        NameSlice word = identifier_at(at + 1);
        const char *rest = word.start ? word.start + word.length : "?";
        if (*rest == '\0' || (*rest == '_' && rest[strspn(rest, "_0123456789")] == '\0'))
            return word;
    }
    return (NameSlice){0};
}

const char *mangling_source_name(PtxArena **arena, const char *mangled) {
    enum { MAX_NAME_BYTES = 4096 }; // Searching a longer one could take long.
    if (!text_starts_with(mangled, "_Z") || strlen(mangled) > MAX_NAME_BYTES)
        return mangled;
    const char *at = mangled + 2;
    NameSlice name = *at == 'Z' ? local_identifier(at) : (NameSlice){0};
    at += strspn(at, "ZL");
    if (name.start == NULL)
        name = *at == 'N' ? last_of_nested(at + 1) : identifier_at(at);
    return name.start ? arena_copy(arena, name.start, name.length) : mangled;
}
