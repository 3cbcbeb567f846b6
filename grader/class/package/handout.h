// The contents of `grader handout`. A failure is left in the bundle's error.
#pragma once

#include "grader/class/package/bundle.h"
#include "grader/class/package/package.h"

// The students' copy of the workbook, with no solution's source and no debrief.
void handout_add_workbook(const Package *package, Bundle *bundle);

// The solutions and debriefs. They include no file that a student edits, so they can be unpacked
// over a handout.
void handout_add_solutions(const Package *package, Bundle *bundle);
