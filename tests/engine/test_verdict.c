#include <criterion/criterion.h>
#include <string.h>

#include "grader/engine/report/report.h"
#include "tests/engine/answers.h"

static Verdict undecided(void) {
    Verdict verdict = {.chapter = "04-reduction", .file = "a.c", .device = "2 cores"};
    for (int i = 0; i < CRITERIA; i++)
        verdict.criteria[i] =
            (CriterionResult){.outcome = OUTCOME_WAITING, .points = i < 2 ? 3 : 2};
    return verdict;
}

static void pass_the_rest(Verdict *verdict, double speed_share) {
    for (int i = 0; i < CRITERIA; i++)
        verdict_pass(verdict, i, "fine");
    verdict_settle(verdict, speed_share, NULL);
}

Test(verdict, a_failure_takes_what_depends_on_it) {
    static const double earned[CRITERIA] = {0, 3, 8, 8};
    for (int i = 0; i < CRITERIA; i++) {
        Verdict verdict = undecided();
        verdict_add(&verdict, i, &(Finding){.kind = "wrong", .summary = "wrong"});
        pass_the_rest(&verdict, 1);
        cr_expect_eq(verdict.score.earned, earned[i], "%s", criterion_names[i]);
        cr_expect_eq(score_graded(&verdict.score), 10);
        cr_expect_eq(verdict_exit_code(&verdict), 1);
    }
}

static const Finding lost_error = {.kind = "ignored-error", .summary = "an error is lost"};

Test(verdict, a_mishandled_error_costs_only_safety) {
    Verdict verdict = undecided();
    verdict_add_error_handling_fault(&verdict, &lost_error);
    pass_the_rest(&verdict, 1);
    cr_expect_eq(verdict.score.earned, 7);
    cr_expect_str_eq(verdict.criteria[CRITERION_SAFETY].summary, lost_error.summary);
    cr_expect_not(verdict_finished(&verdict));
}

Test(verdict, a_mishandled_error_excuses_no_other_fault) {
    Verdict racy = undecided(), plain = undecided(), unfixed = undecided();
    plain.no_progress = true;
    unfixed.unsafe_at_first = true;
    verdict_add(&racy, CRITERION_SAFETY, &(Finding){.kind = "race", .summary = "race"});
    Verdict *const verdicts[] = {&racy, &plain, &unfixed};
    for (int i = 0; i < 3; i++) {
        verdict_add_error_handling_fault(verdicts[i], &lost_error);
        pass_the_rest(verdicts[i], 1);
    }
    cr_expect_eq(racy.score.earned, 3);
    cr_expect_eq(plain.score.earned, 0);
    cr_expect_eq(unfixed.score.earned, 0);
}

Test(verdict, points_not_graded_are_neither_earned_nor_lost) {
    Verdict verdict = undecided();
    verdict_skip(&verdict, CRITERION_SPEED, CAUSE_MACHINE, "one core");
    pass_the_rest(&verdict, 0);
    cr_assert(text_ends_with(report_of(&verdict), "score: 8/8, 2 not graded\n"));
    cr_assert_eq(verdict_exit_code(&verdict), 2);
    cr_assert(verdict_finished(&verdict));
}

Test(verdict, something_unsupported_keeps_the_chapter_open) {
    Verdict verdict = undecided();
    verdict_add(&verdict, CRITERION_SAFETY,
                &(Finding){.severity = SEVERITY_UNSUPPORTED, .kind = "x", .summary = "x"});
    pass_the_rest(&verdict, 1);
    cr_assert_eq(verdict.score.earned, 3);
    cr_assert_eq(verdict.score.not_graded, 7);
    cr_assert_not(verdict_finished(&verdict));
}

Test(verdict, nearly_full_speed_is_not_rounded_up) {
    Verdict verdict = undecided();
    pass_the_rest(&verdict, 0.999);
    cr_assert(text_ends_with(report_of(&verdict), "score: 9.9/10\n"));
    cr_assert_eq(verdict_exit_code(&verdict), 1);
}

Test(verdict, colour_comes_only_when_asked_for) {
    Verdict verdict = undecided();
    pass_the_rest(&verdict, 1);
    Text coloured = {0};
    report_write(&coloured, &verdict, true);
    cr_assert_not_null(strchr(coloured.chars, '\033'));
    cr_assert_null(strchr(report_of(&verdict), '\033'));
    cr_assert_not(report_wants_colour(tmpfile()));
}

// Speed earns 1.1 of its 2 points, and only then do the weights apply: (8 + 2 * 1.1) * 10 / 12.
Test(verdict, weights_apply_after_the_points_are_settled) {
    Verdict verdict = undecided();
    for (int i = 0; i < CRITERIA; i++)
        verdict_pass(&verdict, i, "fine");
    verdict_settle(&verdict, 0.58, (double[]){1, 1, 1, 2});
    cr_assert(text_ends_with(report_of(&verdict), "score: 8.5/10\n"), "%s", report_of(&verdict));
}
