// The workbook's chapters, with what a class needs to know about each one's exercise.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/base/sha256.h"

typedef struct {
    char *name;     // The chapter's folder: 04-reduction.
    char *file;     // What the student edits: reduction.c.
    char *skeleton; // The text itself.
    char *solution; // The text itself, or "" if this workbook has none.
    char *hints;    // The text itself, or NULL.
    // Changes when WORKBOOK_VERSION or the chapter's check, hidden cases, driver or reference does.
    // It is part of each record's key, so such a change makes the chapter's files be graded again.
    Sha256 revision;
    bool is_private;
    const char *private_folder; // The list's.
} Exercise;

typedef struct {
    char *root;
    char *private_folder; // NULL if the list has only the workbook's chapters.
    Exercise *items;      // In order.
    size_t count;
} ExerciseList;

ExerciseList exercises_load(const char *root);
// With the chapters and hidden cases of a course's private folder, which may be NULL.
ExerciseList exercises_load_with(const char *root, const char *private_folder);
void exercises_free(ExerciseList *exercises);

// Accepts 4, 04, reduction or 04-reduction, in any letter case. NULL if there is no such chapter.
const Exercise *exercises_find(const ExerciseList *exercises, const char *name);
