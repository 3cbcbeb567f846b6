// A verdict as the learner reads it. The last line is the score.
#pragma once

#include <stdio.h>

#include "common/base/text.h"
#include "grader/engine/score/verdict.h"

// Control characters and invalid UTF-8 from the learner's file or program come out as '?'.
void report_write(Text *report, const Verdict *verdict, bool colour);

// The two parts of report_write. The body holds no points, so it is right under any weights.
void report_write_body(Text *report, const Verdict *verdict, bool colour);
void report_write_score(Text *report, const Score *score);

// Adds advice as a report shows it: harmless to a terminal, with long lines broken at spaces.
void report_paragraph(Text *report, const char *string);

// True on a terminal, unless NO_COLOR is set.
bool report_wants_colour(FILE *stream);
