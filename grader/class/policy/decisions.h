// Applies the instructor's own decisions, the rows of overrides.csv and marks.csv, to the students
// whom they name. A row may name a team in place of a student.
#pragma once

#include "grader/class/policy/gradebook.h"

// On failure `error` names the file and the row.
bool decisions_apply(Gradebook *book, Text *error);
