// Builds the learner's file in every way that the chapter needs, side by side.
#pragma once

#include "grader/engine/core/grading.h"

// Fills in the grading's programs. On failure the verdict says why. All building is over before
// any of the learner's code runs, so that code cannot change what is built.
bool compile_submission(Grading *grading, size_t source_bytes);
