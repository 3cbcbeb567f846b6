// DIR/overrides.csv: the instructor's own decisions. The grader creates the file, with its
// headings alone, and never writes it again.
#pragma once

#include "grader/class/policy/gradebook.h"

bool overrides_apply(Gradebook *book, Text *error);
