// Which of the learner's functions each case belongs to. See Case in grader/check/check.h.
#pragma once

#include "grader/check/check.h"
#include "grader/engine/score/functions.h"

typedef struct {
    GradedFunction *items; // In the order of their first cases.
    size_t count;
    size_t *of_case; // For each of the chapter's cases, an index into `items`.
} FunctionList;

// `skeleton` is the text of the chapter's skeleton. The verdicts are left as zeros.
FunctionList function_list_of(const Chapter *chapter, const char *skeleton);
void function_list_free(FunctionList *list);
