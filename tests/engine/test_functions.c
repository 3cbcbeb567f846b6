// Each function has its own share of the points, and the skeleton's own work earns none.
#include <criterion/criterion.h>
#include <string.h>

#include "grader/engine/core/function_list.h"
#include "tests/engine/answers.h"

static const Case cases[] = {
    {.name = "scan"},
    {.name = "compact, of nothing"},
    {.name = "a long list", .use = USE_TIMED},
    {.name = "scan in place"},
    {.name = "compact", .function = "scan"},
};
static const Chapter chapter = {.cases = cases, .case_count = COUNT_OF(cases)};
static const char skeleton[] = "void scan(int *a) {}\nvoid compact(int *a) {}\n";

Test(functions, a_case_counts_for_the_function_that_it_names) {
    FunctionList list = function_list_of(&chapter, skeleton);
    cr_assert_eq(list.count, 2);
    cr_expect_str_eq(list.items[1].name, "compact");
    cr_expect_arr_eq(list.of_case, ((size_t[]){0, 1, 1, 0, 0}), sizeof(size_t[5]));
    cr_expect_not(list.items[0].has_cases[CRITERION_SPEED]);
    cr_expect(list.items[1].has_cases[CRITERION_SPEED]);
    function_list_free(&list);
}

// Two functions of a chapter whose points are 3, 3, 2 and 2. Only the second is timed.
typedef struct {
    Verdict file;
    FunctionList list;
    Verdict *scan, *compact;
} Pair;

static Pair undecided_pair(void) {
    Pair pair = {.file = {.chapter = "27-scan", .file = "a.c", .device = "2 cores"},
                 .list = function_list_of(&chapter, skeleton)};
    for (int i = 0; i < CRITERIA; i++)
        pair.file.criteria[i] =
            (CriterionResult){.outcome = OUTCOME_WAITING, .points = i < 2 ? 3 : 2};
    for (size_t i = 0; i < 2; i++) {
        pair.list.items[i].verdict = function_verdict_begin(&pair.file, i == 1);
        pair.list.items[i].speed_share = 1;
    }
    pair.scan = &pair.list.items[0].verdict;
    pair.compact = &pair.list.items[1].verdict;
    return pair;
}

static void fail(Verdict *verdict, Criterion criterion) {
    verdict_add(verdict, criterion, &(Finding){.kind = "wrong", .summary = "wrong"});
}

static const char *pass_the_rest(Pair *pair) {
    for (int i = 0; i < CRITERIA; i++) {
        verdict_pass(pair->scan, i, "fine");
        verdict_pass(pair->compact, i, "fine");
    }
    functions_settle(&pair->file, pair->list.items, 2, NULL);
    function_list_free(&pair->list);
    return report_of(&pair->file);
}

Test(functions, a_right_function_keeps_its_share_beside_a_wrong_one) {
    Pair pair = undecided_pair();
    fail(pair.scan, CRITERION_OUTPUT);
    const char *report = pass_the_rest(&pair);
    cr_expect(strstr(report, "  FAIL  scan                 0/4, see output\n"), "%s", report);
    cr_expect(strstr(report, "  pass  compact              6/6\n"), "%s", report);
    cr_expect(text_ends_with(report, "score: 6/10\n"), "%s", report);
    cr_expect_eq(verdict_exit_code(&pair.file), 1);
}

Test(functions, two_functions_with_one_kind_of_fault_are_both_reported) {
    Pair pair = undecided_pair();
    fail(pair.scan, CRITERION_OUTPUT);
    fail(pair.compact, CRITERION_OUTPUT);
    cr_expect(text_ends_with(pass_the_rest(&pair), "score: 0/10\n"));
    cr_expect_eq(pair.file.finding_count, 2);
}

Test(functions, a_lost_share_stays_lost_beside_one_that_is_not_graded) {
    Pair pair = undecided_pair();
    fail(pair.scan, CRITERION_OUTPUT);
    verdict_skip(pair.compact, CRITERION_SAFETY, CAUSE_SUBMISSION, "unsupported");
    const char *report = pass_the_rest(&pair);
    cr_expect(text_ends_with(report, "score: 1.5/5.5, 4.5 not graded\n"), "%s", report);
}

Test(functions, one_that_is_no_better_than_the_skeletons_earns_nothing) {
    Pair pair = undecided_pair();
    pair.compact->no_progress = true;
    fail(pair.compact, CRITERION_TECHNIQUE);
    cr_expect(text_ends_with(pass_the_rest(&pair), "score: 4/10\n"));
}

Test(functions, one_that_starts_unsafe_earns_nothing_until_it_is_safe) {
    Pair pair = undecided_pair();
    pair.scan->unsafe_at_first = pair.compact->unsafe_at_first = true;
    fail(pair.compact, CRITERION_SAFETY);
    cr_expect(text_ends_with(pass_the_rest(&pair), "score: 4/10\n"));
}

Test(functions, no_progress_earns_nothing_where_a_course_gives_technique_no_weight) {
    Pair pair = undecided_pair();
    pair.file.criteria[CRITERION_TECHNIQUE] = (CriterionResult){0};
    Verdict *both[] = {pair.scan, pair.compact};
    for (size_t i = 0; i < 2; i++) {
        both[i]->criteria[CRITERION_TECHNIQUE] = (CriterionResult){0};
        both[i]->no_progress = true;
        fail(both[i], CRITERION_TECHNIQUE);
    }
    cr_expect(text_ends_with(pass_the_rest(&pair), "score: 0/10\n"));
    cr_expect_eq(pair.file.finding_count, 2);
}
