// Times the learner's program in turns with the reference and the plain version, each in a process
// of its own. Every run gets fresh inputs, and its output is checked.
#pragma once

#include "grader/engine/core/grading.h"

// Grades speed, and returns the share of its points that was earned. With several timed cases, the
// slowest counts.
double benchmark_run(Grading *grading);
