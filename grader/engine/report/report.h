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

typedef struct {
    bool colour;
    bool shows_kind; // As in "[shared-race]".
} FindingStyle;

// Adds one finding, whose file must be set, and quotes its lines from `source`, which may be NULL.
void report_write_finding(Text *report, const Finding *finding, const char *source,
                          FindingStyle style);

// True on a terminal, unless NO_COLOR is set.
bool report_wants_colour(FILE *stream);
