// Reads the records of common/harness/evidence.h. They come from the learner's process, so any
// bytes at all may arrive: a row that makes no sense is passed over.
#pragma once

#include "common/base/stack.h"
#include "common/harness/evidence.h"
#include "grader/check/counts.h"

typedef struct {
    char *records;     // The strings of the findings point into this.
    Finding *findings; // A line outside the learner's file has become 0.
    size_t finding_count;
    Counts counts;
    Stack stack; // Where a signal found the program. Empty if none came.
} Evidence;

Evidence evidence_read(const char *records, const char *learners_file_name);
bool evidence_has(const Evidence *evidence, Severity severity);
void evidence_free(Evidence *evidence);
