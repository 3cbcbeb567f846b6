// Runs a chapter's untimed cases through each build of the learner's program, which decides
// output, safety and technique.
#pragma once

#include "grader/engine/core/grading.h"

void passes_run(Grading *grading);
