// The page behind a flag for similar code: two files side by side, with what they share
// highlighted.
#pragma once

#include "grader/class/policy/gradebook.h"

// The caller frees both results.
// The page's path in the results folder, or NULL if the note has no such page.
char *comparison_path(const Gradebook *book, const Student *student, const Note *note);
// The note must have a path.
char *comparison_page(const Gradebook *book, const Student *student, const Note *note);
