// The contents of `grader gradescope`: a workbook with `grader` and the solutions, any private
// material for its chapters, and the two scripts in gradescope/, which build it and run `grader
// gradescope-run`.
#pragma once

#include "grader/class/package/bundle.h"
#include "grader/class/package/package.h"

// A failure is left in the bundle's error.
void autograder_add_files(const Package *package, Bundle *bundle);
