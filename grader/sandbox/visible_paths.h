// The parts of the machine that can be seen from inside the sandbox.
#pragma once

#include <stdbool.h>

#include "common/base/command.h"

// Programs, libraries and headers: the system's, and those of the compilers in use. Never a whole
// prefix such as /usr or /opt, where a workbook or a class's results might be kept.
// `nvcc` and `extra`, a list of paths with colons between them, may be NULL.
StringList visible_paths_of_system(const char *nvcc, const char *extra);

// Adds what the NVIDIA driver needs.
void visible_paths_add_gpu(StringList *readable, StringList *devices);

// The visible path that contains `path` once links are followed, or NULL.
const char *visible_paths_containing(const StringList *visible, const char *path);

// If `path` goes through a symbolic link to a place that is visible anyway, returns that place,
// which the caller frees. Returns NULL otherwise, and if another visible path lies within `path`.
char *visible_paths_link_target(const StringList *visible, const char *path);

// Looks for a program on PATH. The caller frees the result, which is NULL if there is none.
char *find_program_on_path(const char *name);
