// The command that a report offers for grading a file again with the same inputs.
#pragma once

#include "grader/engine/core/catalogue.h"
#include "grader/engine/core/options.h"

// The caller frees both results.
char *repeat_command(const ChapterFiles *files, const char *file, const GradeOptions *options);

// The path from the current folder, where both are inside `root`; else the path as it is.
char *path_from_here(const char *path, const char *root);

// Adds the word, quoted if a shell would change it, and a space.
void add_shell_word(Text *command, const char *word);
