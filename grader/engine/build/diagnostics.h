// Reads what the compilers print: errors and warnings become findings, with a plain note for the
// ones that learners often meet.
#pragma once

#include "grader/engine/core/grading.h"

// For a build that failed through the learner's fault.
void diagnostics_report_failure(Grading *grading, const char *output);

// For a build that worked.
void diagnostics_report_warnings(Grading *grading, const char *output);

// The note for the earliest known message in `output`, or NULL.
const char *diagnostics_note(const char *output);

// Adds the first lines of `output`, indented.
void diagnostics_quote(Text *quote, const char *output);

// Whether `output` has an ordinary error on a line of this file. A fatal error does not count,
// because gcc reports a full disk in that way too.
bool diagnostics_has_error_on_a_line(const char *output, const char *file);
