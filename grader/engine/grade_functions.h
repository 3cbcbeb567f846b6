// Grades each of a chapter's functions in turn, once the file is built.
#pragma once

#include "grader/engine/core/grading.h"

// Runs and times the cases, and settles the file's verdict.
void grade_functions(Grading *grading);
