// The course file as `make check` reads it.
#include <criterion/criterion.h>

#include "common/base/memory.h"
#include "grader/course/scoring_rules.h"

Test(scoring_rules, a_weight_is_read_in_every_spelling) {
    const char *const texts[] = {"\xef\xbb\xbf[criteria]\r\n  speed = 0.5 ; why\r\n",
                                 "[ Criteria ]\nSpeed: 0,5\n", "[criteria\nspeed=5e-1;why",
                                 "[criteria]\nspeed = \"0.5\"\n",
                                 "[criteria]\nspeed = 3\nspeed = +.5 for now\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ScoringRules rules;
        cr_expect_eq(scoring_rules_parse(texts[i], &rules, &(Text){0}), 0, "%s", texts[i]);
        cr_expect_arr_eq(rules.weights, ((double[]){1, 1, 1, 0.5}), sizeof rules.weights);
    }
}

Test(scoring_rules, settings_that_do_not_change_a_score_are_not_checked) {
    const char *text = "a remark\n[course]\ntimezone = Mars/Olympus\ndevice = SIM\n"
                       "[weights]\n99-absent = 2\n[assignment a]\nchapters = 98-99\n[new]\nx = y\n";
    ScoringRules rules;
    cr_expect_eq(scoring_rules_parse(text, &rules, &(Text){0}), 0);
    cr_expect_str_eq(rules.device, "sim");
}

Test(scoring_rules, an_invalid_line_is_named) {
    const char *const texts[] = {"[criteria]\nspeed = fast\n",  "[criteria]\nsped = 1\n",
                                 "[criteria]\nspeed = nan\n",   "[criteria]\nspeed\n",
                                 "[criteria]\nspeed = -1\n",    "[criteria]\nspeed = 1001\n",
                                 "[course]\ndevice = toaster\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ScoringRules rules;
        Text problem = {0};
        cr_expect_eq(scoring_rules_parse(texts[i], &rules, &problem), 2, "%s", texts[i]);
        cr_expect_gt(problem.length, 0);
        text_free(&problem);
    }
}
