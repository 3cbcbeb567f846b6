// The workbook's chapters, as far as a class needs to know them.
#pragma once

#include <stddef.h>

#include "common/base/sha256.h"

typedef struct {
    char *name; // Its folder: 04-reduction.
    char *file; // What the student edits: reduction.c.
    char *skeleton;
    char *solution; // Both are the text itself, or "" where this copy has none.
    Sha256 edition; // Changes when the chapter's check, driver or reference does.
} Exercise;

typedef struct {
    char *root;
    Exercise *exercises; // In order.
    size_t count;
} Syllabus;

// Read on the first call, and kept.
const Syllabus *syllabus_get(void);

// Accepts 4, 04, reduction or 04-reduction, in any letter case. NULL if there is no such chapter.
const Exercise *syllabus_find(const char *name);
