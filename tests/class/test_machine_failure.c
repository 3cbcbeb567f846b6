// A failure of the machine is never a grade. slow_machine_failure.c provokes real ones.
#include <criterion/criterion.h>
#include <jansson.h>
#include <signal.h>
#include <sys/resource.h>

#include "common/base/file.h"
#include "grader/class/ledger/record.h"
#include "grader/class/ledger/record_json.h"
#include "grader/class/schedule/job.h"
#include "grader/engine/score/verdict.h"
#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

TestSuite(machine_failure, .init = fixture_open, .fini = fixture_close, .timeout = 120);

static const Job job = {
    .chapter = "04-reduction", .file = "answer.c", .device = "sim", .record_path = "record.json"};

static VerdictRecord record_with(Outcome output, Outcome speed, bool abandoned) {
    VerdictFinding finding = {.severity = SEVERITY_NOTE,
                              .kind = "not-graded",
                              .summary = "the disk is full",
                              .advice = ""};
    Verdict verdict = {.chapter = "04-reduction",
                       .file = "answer.c",
                       .device = "2 cores",
                       .cause = CAUSE_MACHINE,
                       .abandoned = abandoned,
                       .findings = &finding,
                       .finding_count = abandoned};
    verdict.criteria[CRITERION_OUTPUT] =
        (CriterionResult){.outcome = output, .points = 6, .earned = output == OUTCOME_PASS ? 6 : 0};
    verdict.criteria[CRITERION_SPEED] =
        (CriterionResult){.outcome = speed, .points = 4, .summary = "too noisy"};
    VerdictRecord record = job_new_record(&job);
    record_set_verdict(&record, &verdict);
    return record;
}

Test(machine_failure, a_wrong_output_does_not_count_if_the_machine_then_failed) {
    VerdictRecord abandoned = record_with(OUTCOME_FAIL, OUTCOME_WAITING, true);
    cr_expect(record_needs_retry(&abandoned, NULL));
    cr_expect_str_eq(abandoned.why, "the disk is full");
    VerdictRecord finished = record_with(OUTCOME_FAIL, OUTCOME_WAITING, false);
    cr_expect(record_is_complete(&finished, NULL));
}

Test(machine_failure, a_failed_retry_keeps_what_was_graded_and_names_the_new_cause) {
    cr_assert(job_save(&job, record_with(OUTCOME_PASS, OUTCOME_NOT_GRADED, false)));
    cr_assert(job_save(&job, job_failure(&job, CAUSE_MACHINE, "gcc is broken")));
    VerdictRecord record;
    cr_assert(record_load(job.record_path, &record, NULL));
    cr_expect_eq(record.criteria[CRITERION_OUTPUT].earned, 6);
    cr_expect_str_eq(record.why, "gcc is broken");
    cr_expect(record_needs_retry(&record, NULL));
}

Test(machine_failure, a_full_disk_is_not_blamed_on_a_students_archive) {
    PACK("work.tar", {"reduction.c", .text = answer(7)}, {"padding", .zero_bytes = 300000});
    PACK("download.zip", {"a.tar", .file = "work.tar"}, {"b/reduction.c", .text = answer(8)});
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN); // So that a write fails, as on a full disk.
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, limit.rlim_max});
    assert_class("download.zip", 3);
    assert_has(get("output.txt"), "a.tar cannot be unpacked: File too large");
    cr_expect_not(file_exists("out/store/ledger.json"));
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_class("download.zip", 0);
    assert_file("out/grades.csv", "student,04-reduction,total\na,7,7\nb,8,8\n");
}

// This workbook lacks the sandbox's supervisor, so it can grade nothing.
static json_t *run_broken_autograder(void) {
    assert_shell("mkdir -p workbook/chapters; cp -r \"$WORKBOOK\"/chapters/04-* workbook/chapters");
    put("workbook/course.ini", "");
    put("submission/reduction.c", answer(1));
    cr_assert_eq(real_grader_in("workbook", "gradescope-run submission results.json"), 0, "%s",
                 get("output.txt"));
    json_t *results = load_json("results.json");
    assert_has(text_at(results, "output"), "your file is not the cause");
    assert_has(text_at(results, "output"), "supervisor");
    json_t *test = json_array_get(json_object_get(results, "tests"), 0);
    cr_assert_str_eq(text_at(test, "name"), "04-reduction (not fully graded)");
    return test;
}

static void add_submission(Text *metadata, int day, const char *test, int score) {
    text_add(metadata,
             "{\"submission_time\": \"2026-03-0%dT14:24:48.087023-07:00\", \"results\": "
             "{\"tests\": [{\"name\": \"%s\", \"score\": %d, \"max_score\": 10}]}},",
             day, test, score);
}

Test(machine_failure, gradescope_keeps_the_last_complete_score) {
    cr_expect_eq(number_at(run_broken_autograder(), "max_score"), 0);
    Text metadata = {0};
    text_add(&metadata, "{\"previous_submissions\": [");
    add_submission(&metadata, 1, "04-reduction", 9);
    add_submission(&metadata, 3, "04-reduction", 7);
    add_submission(&metadata, 2, "04-reduction", 8);
    add_submission(&metadata, 4, "04-reduction (not fully graded)", 0);
    text_add(&metadata, "{\"results\": null}]}");
    put("submission_metadata.json", metadata.chars);
    json_t *test = run_broken_autograder();
    cr_expect(number_at(test, "score") == 7 && number_at(test, "max_score") == 10);
}
