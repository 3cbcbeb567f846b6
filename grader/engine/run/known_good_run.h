// Decides whose fault a failed run is, as build/known_good.h does for a failed build.
#pragma once

#include "grader/engine/core/grading.h"

// Builds and runs the known-good file in this build. If that fails too, this abandons the grading.
bool known_good_runs(Grading *grading, const Build *build);
