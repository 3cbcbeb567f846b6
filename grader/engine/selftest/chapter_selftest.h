// A chapter's self-tests, shared by the tests and `workbook verify`: its skeleton does
// not pass, its solution does, and each patch in tests/mistakes/NAME gets the verdict it states.
#pragma once

#include "grader/engine/grade.h"

typedef enum { SELFTEST_PASSED, SELFTEST_FAILED, SELFTEST_SKIPPED } SelftestResult;

// The names of a chapter's self-tests: "files", "skeleton", "solution", "faster" where the solution
// has such a file beside it, then each patch's name.
StringList selftest_list(const ChapterFiles *chapter);

// Unless the self-test passes, `why` says what was expected and gives the report.
// Speed is tested where it is modelled or measured on a GPU, and not on a CPU.
SelftestResult selftest_run(const ChapterFiles *chapter, const char *name,
                            const GradeOptions *options, Text *why);

// Writes the solution, changed by the patch of this name, to the path `into`.
bool selftest_apply_patch(const ChapterFiles *chapter, const char *name, const char *into,
                          Text *why);
