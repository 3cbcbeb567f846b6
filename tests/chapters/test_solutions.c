// No self-test reads the file that a learner edits, so they all pass in a workbook that is in use.
#include "tests/chapters/selftest_rows.h"

ParameterizedTestParameters(chapter, is_whole_and_its_solution_passes) {
    return selftest_rows(selftest_is_quick);
}

ParameterizedTest(SelftestRow *row, chapter, is_whole_and_its_solution_passes) {
    selftest_assert(row);
}
