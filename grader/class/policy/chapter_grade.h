// One student's grade for one chapter: which file counts, what it earns, and what is in doubt.
#pragma once

#include "grader/class/policy/gradebook.h"
#include "grader/class/policy/lateness.h"

typedef struct {
    Deadline deadline;
    int slip_days; // How many the student has left.
} LateRules;

// The grade must already have its files, overrides and marks. An invalid record is added to
// `error`.
void chapter_grade_compute(const Gradebook *book, Student *student, size_t chapter, LateRules rules,
                           Text *error);
