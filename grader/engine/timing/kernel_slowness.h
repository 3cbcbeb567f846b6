// Says why a CUDA answer is slower than the reference, from the counts of the cost model.
#pragma once

#include "common/base/text.h"
#include "grader/check/counts.h"

// Both counts are of one modelled case. Adds whole sentences to `reason`, and returns the learner's
// line or 0.
int kernel_slowness_explain(const Counts *counts, const Counts *reference, Text *reason);
