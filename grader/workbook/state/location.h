// Which workbook, and which chapter, a command is about.
#pragma once

#include "grader/engine/core/catalogue.h"

// Whether `root` is the shared copy that `make install` made, in which nobody works.
bool location_is_installed(const char *root);

// The top of the workbook that holds the working folder, or NULL. The caller frees it.
char *location_enclosing_root(void);

// The chapter called `wanted`; with NULL, the one whose folder we are in, else the first
// unfinished one, else the last. Says on standard error why it fails.
bool location_find_chapter(const char *root, const char *wanted, ChapterFiles *chapter);

// The same for a chapter that must be named, with an instructor's private folder.
bool location_find_with_private(const char *root, const char *private_path, const char *wanted,
                                ChapterFiles *chapter);
