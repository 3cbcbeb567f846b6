// Says why an OpenMP function is slower than the reference, from the probe's counts at the timed
// size and from the threads' CPU time.
#pragma once

#include "grader/engine/core/backend.h"

// As explain_slowness in Backend. It always gives a reason.
int team_slowness_explain(Grading *grading, const SlowCase *slow, Text *reason);
