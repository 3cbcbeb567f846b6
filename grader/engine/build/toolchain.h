// The command lines that build a chapter's programs, and the running of them.
#pragma once

#include "grader/engine/core/grading.h"
#include "grader/engine/system/process.h"

// Each starts a command. The caller adds the inputs and "-o OUTPUT".
StringList toolchain_compile(const Grading *grading, Build build);
StringList toolchain_link(const Grading *grading, Build build);

// The files in build/lib that a program needs, and the flags that end its link command.
StringList toolchain_libraries(const Grading *grading, Build build);
void toolchain_end_link(StringList *command, Build build);

// The few variables that a compiler or a graded program gets. None of the user's OMP_ or SIM_
// settings is among them. The caller may add more.
StringList toolchain_environment(const char *temporary_folder);

// Starts a command in a folder: through the launcher, unless its inputs are all our own.
void toolchain_start(Process *process, const Grading *grading, const StringList *command,
                     const char *folder, bool trusted);

// Adds what it printed to `output`, frees the process, and returns its exit code, or
// TOOLCHAIN_OVER_LIMIT.
int toolchain_finish(Process *process, Text *output);
enum { TOOLCHAIN_OVER_LIMIT = -1 };

// "gcc 12.2.0" or "nvcc 13.0". The caller frees it.
char *toolchain_version(const Grading *grading);
