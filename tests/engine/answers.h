// Grades a variation on chapter 04, whose builds are quick.
#pragma once

#include "grader/engine/grade.h"

// The first line of `body` is line 5 of the file. It goes at the top of a right integrate_pi.
Verdict grade_pi_with(const char *body);
Verdict grade_and_time_pi_with(const char *body); // The others leave speed out.
Verdict grade_source(const char *source, size_t bytes);

// NULL if the verdict has none of this kind.
const VerdictFinding *finding_of_kind(const Verdict *verdict, const char *kind);
// Kept until the next call.
const char *report_of(const Verdict *verdict);
