// The chapter author's side of a USE_LIMIT case.
#include <criterion/criterion.h>
#include <string.h>

#include "grader/check/run.h"

static Run run;

static bool pretend_to_run(Run *running) {
    (void)running;
    return true;
}

static void set_up(void) {
    static const Case test = {.name = "scale", .use = USE_LIMIT};
    run = (Run){.test = &test, .execute = pretend_to_run, .call.mode = MODE_SAMPLED};
}

static void tear_down(void) {
    run_free(&run);
}

TestSuite(sampled_case, .init = set_up, .fini = tear_down);

Test(sampled_case, only_small_arrays_are_filled_and_sent) {
    float *large = case_input(&run, "large", ITEM_FLOAT, 1, 1 << 30);
    float *small = case_input(&run, "small", ITEM_FLOAT, 1, 100);
    case_fill_random(&run, large, 1, 2);
    case_fill_random(&run, small, 1, 2);
    cr_expect(case_run(&run), "%s", run.misuse);
    cr_expect_geq(small[99], 1);
    cr_expect_lt(run.call.shared_bytes, 1000);
}

Test(sampled_case, filling_a_blank_array_is_a_mistake_in_the_check) {
    float *large = case_input(&run, "large", ITEM_FLOAT, 1, 1 << 20);
    large[3] = 1;
    cr_assert_not(case_run(&run));
    cr_expect_not_null(strstr(run.misuse, "\"large\""));
}

Test(sampled_case, so_is_expecting_a_value) {
    float *out = case_output(&run, "out", ITEM_FLOAT, 1, 1);
    case_expect(&run, out, 0, 0, 0);
    cr_expect_not_null(strstr(run.misuse, "case_is_sampled"));
}

Test(sampled_case, an_output_is_unfilled_only_if_the_estimate_is_short) {
    float *full = case_output(&run, "full", ITEM_FLOAT, 1, 1 << 30);
    float *unknown = case_output(&run, "unknown", ITEM_FLOAT, 1, 1 << 30);
    float *short_one = case_output(&run, "short", ITEM_FLOAT, 1, 1 << 30);
    Counts counts = {0};
    counts_add(&counts, "full.written_at_most", 4.0 * (1 << 30), 0);
    counts_add(&counts, "short.written_at_most", 4.0 * (1 << 30) - 4, 0);
    run.counts = &counts;
    case_expect_filled(&run, full);
    case_expect_filled(&run, unknown);
    cr_assert_eq(run.failure_count, 0);
    case_expect_filled(&run, short_one);
    cr_assert_eq(run.failure_count, 1);
    cr_expect_not_null(strstr(run.failures[0].summary, "got at most 1073741823"));
    counts_free(&counts);
}
