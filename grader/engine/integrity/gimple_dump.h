// Searches gcc's dump of a file's functions in GIMPLE, its intermediate language. The dump shows
// the code after preprocessing and before instrumentation, so no macro can hide anything from it,
// and it leaves out unused functions from headers. Each statement starts with "[file:line:column]".
#pragma once

#include <stdbool.h>

#include "grader/check/counts.h"

// The option that writes the dump. The path follows it directly.
#define GIMPLE_DUMP_OPTION "-fdump-tree-gimple-lineno-asmname="

typedef struct {
    const char *text;
    const char *file_name; // Of the source file.
} GimpleDump;

typedef struct {
    bool found;
    int line; // In the source file, or 0.
} GimpleMatch;

// The first use or definition of a symbol.
GimpleMatch gimple_find_symbol(GimpleDump dump, const char *symbol);

// The first function with an attribute that turns instrumentation off. Sets `*attribute` to its
// name.
GimpleMatch gimple_find_uninstrumented(GimpleDump dump, const char **attribute);

// The first asm statement that could access memory or make a system call.
GimpleMatch gimple_find_assembly(GimpleDump dump);

// Adds the count "default(none).LINE" for each `parallel` directive in the source file: 1 if it has
// that clause, and otherwise 0.
void gimple_count_directives(GimpleDump dump, Counts *counts);
