// Tests what a function does when a CUDA call fails. Each case that has `failing_calls` is run
// again and again on the simulator, with one more of its calls made to fail each time.
//
// The function must return that call's error, or recover and give the right output. Either way it
// must free what it allocated. Anything else fails safety.
#pragma once

#include "grader/engine/core/grading.h"

// Does nothing if the output or safety has failed already. `build` must have a server.
void error_returns_check(Grading *grading, const Build *build);
