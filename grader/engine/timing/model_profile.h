// Runs a chapter's modelled case for its counts, so that time lost on a real GPU has a reason too.
#pragma once

#include "grader/engine/core/grading.h"

// Starts as {0}. The caller frees both.
typedef struct {
    Counts learner, reference;
} ModelProfile;

// Runs `test` on the simulator if it is a modelled case, and otherwise the first modelled case of
// its function. Returns false if there is none, or if either program does not get it right.
bool model_profile_run(Grading *grading, const Build *simulated, const Case *test,
                       ModelProfile *profile);
