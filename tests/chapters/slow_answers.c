#include "tests/chapters/selftest_rows.h"

static bool is_slow(bool cuda, const char *selftest) {
    return !selftest_is_quick(cuda, selftest);
}

ParameterizedTestParameters(chapter, gives_each_answer_its_verdict) {
    return selftest_rows(is_slow);
}

ParameterizedTest(SelftestRow *row, chapter, gives_each_answer_its_verdict) {
    selftest_assert(row);
}
