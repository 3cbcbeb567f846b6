// What the class's records have in common, collected in one pass for the report.
#pragma once

#include <stddef.h>

#include "grader/class/reports/pages/plot.h"
#include "grader/class/reports/pages/view.h"

// One kind of fault in one chapter.
typedef struct {
    const char *chapter;
    char *kind;
    char *example;
    size_t student_count;
    const Student *last_student; // So that a student is counted once.
} CommonMistake;

typedef struct {
    TimingRow *timing; // One for each of the gradebook's chapters.
    size_t chapter_count;
    CommonMistake *mistakes; // The commonest first.
    size_t mistake_count;
    StringList setups; // Each different combination of seed, machine, compiler and sandbox.
} ClassStatistics;

ClassStatistics class_statistics_collect(View view);
void class_statistics_free(ClassStatistics *statistics);
