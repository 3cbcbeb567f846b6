// A mutant is a source file with one slip in the body of one function.
//
// Its name, such as add_kernel.guard.5c1e, is made of the function, the kind of slip and a hash of
// the changed statement's tokens. So a name lasts while lines move and comments change. Equal
// statements in one function are numbered from the second on: add_kernel.guard.5c1e-2.
#pragma once

#include <stddef.h>

typedef struct {
    char *name;
    int line;     // Of the change.
    char *source; // The whole changed file.
    char *diff;   // The changed lines, each after "- " or "+ ", and the rest of the statement.
} Mutant;

typedef struct {
    Mutant *items; // In the order of the source.
    size_t count;
} Mutants;

// The same source always gives the same mutants.
Mutants mutants_make(const char *source);

// NULL if none has this name.
const Mutant *mutants_find(const Mutants *mutants, const char *name);

void mutants_free(Mutants *mutants);
