// Runs a timed OpenMP case once more, under the probe, to count its work at the size that is timed.
#pragma once

#include "grader/engine/core/grading.h"

// `probed` must be the probe's build. Returns no counts if the run did not finish. It adds nothing
// to the verdict. The caller frees the counts.
//
// If the case calls case_iterations, the count "iterations done" is the share of them that ran, by
// the steps that an iteration took in the function's checked cases.
Counts team_profile_run(Grading *grading, const Build *probed, const Case *test);
