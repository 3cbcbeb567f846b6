#include <criterion/criterion.h>

#include "tests/engine/answers.h"

Test(limits, an_endless_loop_is_stopped_at_its_line) {
    Verdict verdict = grade_pi_with("for (volatile int on = 1; on;) continue;");
    const VerdictFinding *hang = finding_of_kind(&verdict, "hang");
    cr_assert_not_null(hang, "%s", report_of(&verdict));
    cr_assert_eq(hang->line, 5, "%s", report_of(&verdict));
    cr_assert_eq(verdict.functions[0].earned, 0, "%s", report_of(&verdict));
}

Test(limits, a_memory_hog_is_stopped) {
    Verdict verdict =
        grade_pi_with("for (int i = 0; i < 25; i++) {\n"
                      "    FILE *zeros = fopen(\"/dev/zero\", \"r\");\n"
                      "    if (fread(malloc(100000000), 100000000, 1, zeros) != 1) return 0;\n"
                      "}\npause();");
    cr_assert_not_null(finding_of_kind(&verdict, "memory-limit"), "%s", report_of(&verdict));
}
