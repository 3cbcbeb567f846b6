// What a patch in tests/mistakes/ says must happen to it. The rows above its diff are:
//
//     # A comment: what the mistake is.
//     verdict: safety          pass, or a criterion that must fail; all before it must pass,
//                              except that an unsafe program's output may go either way;
//                              or `not graded`, for an answer that the checks cannot judge
//     finding: race-update       the kind of a finding that must be there (not needed for a pass)
//     line: sum += x[i]        text that the finding's line must hold (optional)
//     says: reduction(+        text that the report must hold (optional, and may be repeated)
#pragma once

#include "common/base/command.h"
#include "grader/engine/score/verdict.h"

typedef struct {
    bool passes, is_ungraded;
    Criterion fails;
    char *kind;
    char *line;
    StringList says;
} VerdictExpectation;

// On failure `error` names the row. Either way the caller frees the expectation.
bool expectation_read(const char *patch, VerdictExpectation *expected, Text *error);

// If not, `why` says what differs. With `speed_counts` false, any outcome for speed will do.
bool expectation_holds(const VerdictExpectation *expected, const Verdict *verdict,
                       bool speed_counts, Text *why);

void expectation_free(VerdictExpectation *expected);
