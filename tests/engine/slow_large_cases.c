// Large cases run last and are announced, so a check that fails a small case never waits for them.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "tests/engine/answers.h"
#include "tests/support/shell.h"

TestSuite(large_cases, .timeout = 600);

static int announcements;

static void count_announcement(void *context) {
    (void)context;
    announcements++;
}

// Grades chapter 31's solution, with one piece of its text replaced.
static Verdict grade_softmax_with(const char *old, const char *new) {
    shell_need_nvcc();
    ChapterFiles chapter;
    Text error = {0};
    cr_assert(catalogue_find(".", "31", &chapter, &error), "%s", text_chars(&error));
    char *solution = file_read("solutions/31-softmax/softmax.cu", 1 << 20, NULL);
    const char *at = strstr(solution, old);
    cr_assert_not_null(at);
    char *source = text_format("%.*s%s%s", (int)(at - solution), solution, new, at + strlen(old));
    char *folder = folder_make_scratch();
    char *file = text_format("%s/softmax.cu", folder);
    cr_assert(file_write(file, source, strlen(source)));
    GradeOptions options = {
        .seed = 7, .device = "sim", .skip_speed = true, .announce_large_cases = count_announcement};
    Verdict verdict = grade(&chapter, file, &options);
    folder_remove(folder);
    free(file);
    free(folder);
    free(source);
    free(solution);
    catalogue_free(&chapter);
    return verdict;
}

Test(large_cases, none_runs_after_a_small_case_has_failed) {
    Verdict verdict = grade_softmax_with("values[i] * scale", "values[i]");
    cr_expect_not_null(finding_of_kind(&verdict, "wrong-output"), "%s", report_of(&verdict));
    cr_expect_eq(announcements, 0);
    verdict_free(&verdict);
}

Test(large_cases, the_first_to_fail_is_the_last_to_run) {
    Verdict verdict = grade_softmax_with("<<<rows,", "<<<min(rows, 65535),");
    cr_expect_not_null(finding_of_kind(&verdict, "grid-too-small"), "%s", report_of(&verdict));
    cr_expect_eq(announcements, 1);
    verdict_free(&verdict);
}

Test(large_cases, a_right_answer_is_announced_and_passes) {
    Verdict verdict = grade_softmax_with("expf(", "__expf(");
    cr_expect_eq(verdict.criteria[CRITERION_OUTPUT].outcome, OUTCOME_PASS, "%s",
                 report_of(&verdict));
    cr_expect_gt(announcements, 1);
    verdict_free(&verdict);
}
