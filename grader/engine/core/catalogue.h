// Where a workbook keeps things. Chapters are found by looking in chapters/: there is no list.
// `root` is the top of a workbook, which holds chapters/, solutions/, common/ and build/.
#pragma once

#include <stdbool.h>

#include "common/base/command.h"

enum { SOURCE_LIMIT_BYTES = 1 << 20 };

typedef struct {
    char *root;
    char *name;      // "13-memcpy-directions"
    char *folder;    // ROOT/chapters/NAME
    char *file_name; // "memcpy_directions.cu"
    char *file;      // The learner's file.
    char *skeleton;  // Its untouched copy.
    char *headers;   // The folder with the original headers: .headers, else `folder` itself.
    char *solution;  // Missing from a handout.
    char *plain;     // Exists only in a timed chapter.
    char *driver;    // NULL where the learner writes a whole program.
    bool cuda;
} ChapterFiles;

// The workbook of this program, which is ROOT/build/bin/NAME. The caller frees it.
char *catalogue_own_root(void);

// The chapters' folder names, in order.
StringList catalogue_list(const char *root);

// `wanted` is a number ("4", "04"), a name ("reduction", "vector_add") or a folder's name or path,
// in any letter case. On failure `error` says why, and there is nothing to free.
bool catalogue_find(const char *root, const char *wanted, ChapterFiles *chapter, Text *error);
void catalogue_free(ChapterFiles *chapter);

// The nvcc that the workbook was built with, or NULL. The caller frees it.
char *catalogue_nvcc(const char *root);
