// A learner's progress: one small file a chapter, ROOT/.workbook/progress/NAME, such as
//     workbook progress 1
//     state open
//     hints 2
//     file 5f0c3a9e12b4d677
//     score 7/10
// A file that is damaged, or of a later version, is reported and never overwritten.
#pragma once

#include <stdint.h>

#include "grader/engine/core/catalogue.h"

typedef enum { STATE_OPEN, STATE_SKIPPED, STATE_FINISHED } ChapterState;

enum { SCORE_ROOM = 64 };

typedef struct {
    ChapterState state;
    int hints;              // How many have been shown.
    uint64_t file;          // The fingerprint of what was last checked.
    char score[SCORE_ROOM]; // "-" before the first check.
} Progress;

// These say on standard error why they fail. A chapter never touched is not a failure.
bool progress_load(const char *root, const char *name, Progress *progress);
bool progress_save(const char *root, const char *name, const Progress *progress);

bool progress_parse(const char *text, Progress *progress);

// The chapter to work on: the first open one after `after`, which may be NULL, going round to the
// start; else the first skipped one; else NULL. Never `after` itself. The caller frees it.
char *progress_next(const char *root, const char *after);
