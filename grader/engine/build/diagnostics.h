// Reads what the compilers print: errors and warnings become findings, with a plain note for the
// ones that learners often meet.
#pragma once

#include "grader/engine/core/grading.h"

// For a build that failed. Where the machine is at fault, this abandons the grading.
void diagnostics_report_failure(Grading *grading, const char *output);

// For one that worked: its warnings, and what ptxas says of registers and spills.
void diagnostics_report_success(Grading *grading, const char *output);

// The note for the first known message in `output`, or NULL.
const char *diagnostics_note(const char *output);
