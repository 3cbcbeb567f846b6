// Runs an instructor's hidden cases (grader/check/hidden.h). They are judged into a verdict of
// their own, from which only the outcomes and a line number are taken. So no name, input or advice
// of theirs can reach a student's report, and nor can anything that the student's code printed.
#pragma once

#include "grader/engine/core/grading.h"

// Whether the loaded hidden cases, if any, can be used. If not, abandons the grading.
bool hidden_cases_are_valid(Grading *grading);

// Runs those of the function in hand, after its public cases.
void hidden_cases_run(Grading *grading);
