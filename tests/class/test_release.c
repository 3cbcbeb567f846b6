// What release 1.0.0 stored opens whole. release/make.sh describes the term in the archive.
#include <criterion/criterion.h>
#include <glob.h>
#include <jansson.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/ledger_json.h"
#include "grader/class/ledger/record.h"
#include "grader/class/ledger/record_json.h"
#include "grader/course/scoring_rules.h"
#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

static void set_up(void) {
    fixture_open();
    assert_shell("tar -xzf \"$WORKBOOK/tests/class/release/1.0.0.tar.gz\"; cp -r results before");
}

TestSuite(release, .init = set_up, .fini = fixture_close, .timeout = 120);

// The archive's workbook has no build, so a file that was graded again would be an error.
// Returns what was printed.
static const char *run_class(const char *arguments) {
    int code = real_grader_in("workbook", text_format("class --out results %s", arguments));
    cr_assert_eq(code, 2, "%s", get("output.txt")); // One student's archive is damaged.
    const char *printed = get("output.txt");
    assert_has(printed, "0 files to grade, of 10");
    assert_shell("diff -r before/store/records results/store/records; diff -r before/store/files "
                 "results/store/files");
    return printed;
}

// Later versions may add fields. The notes are left out, because their wording may change.
static void expect_fields(json_t *expected, json_t *found, const char *name) {
    const char *key;
    json_t *member;
    size_t i;
    cr_assert_eq(json_array_size(expected), json_array_size(found), "%s", name);
    json_array_foreach(expected, i, member)
        expect_fields(member, json_array_get(found, i), name);
    json_object_foreach(expected, key, member)
        if (strcmp(key, "notes") != 0)
            expect_fields(member, json_object_get(found, key), key);
    cr_assert(json_is_array(expected) || json_is_object(expected) || json_equal(expected, found),
              "%s was %s and is %s", name, json_dumps(expected, JSON_ENCODE_ANY),
              json_dumps(found, JSON_ENCODE_ANY));
}

static void expect_grades_of(const char *course) {
    expect_fields(load_json(text_format("expected/%s/results.json", course)),
                  load_json("results/results.json"), "results.json");
    assert_shell("cd expected/%s; for file in grades.csv assignments.csv; do "
                 "sed 's/ (held)//g' ../../results/$file | diff $file -; done",
                 course);
}

static void dismiss_unknown_times(void) {
    cr_assert_eq(real_grader_in("workbook", "dismiss --out results"), 0);
    Text command = {0};
    text_add(&command, "dismiss --out results");
    char *rest = NULL;
    for (char *line = strtok_r((char *)get("output.txt"), "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest))
        if (strstr(line, "counted as on time") != NULL)
            text_add(&command, "%.10s", line);
    cr_assert_eq(real_grader_in("workbook", command.chars), 2, "%s", get("output.txt"));
}

Test(release, a_results_folder_keeps_its_grades_and_its_old_ledger) {
    const char *printed = run_class("");
    assert_has(printed, "student-02, 21-coalescing: 5.26 -> 5.26 (held)"); // Its time is ambiguous.
    assert_lacks(printed, "student-01, ");
    assert_lacks(printed, "the course file gained"); // Nobody has edited it.
    dismiss_unknown_times();
    expect_grades_of("course");
    assert_file("results/store/ledger-1.json", get("before/store/ledger.json"));
    cr_expect_str_eq(listing("results/feedback-lab-2.zip"), listing("before/feedback-lab-2.zip"));
    const char *ledger = get("results/store/ledger.json");
    run_class("");
    assert_file("results/store/ledger.json", ledger);
}

Test(release, its_store_alone_gives_the_same_grades) {
    assert_shell("rm -r results/grades.csv results/results.json results/moodle* results/feedback*");
    run_class("");
    expect_grades_of("course");
}

Test(release, its_records_with_and_without_speed_follow_a_change_of_weights) {
    run_class("--course course-speed.ini");
    expect_grades_of("course-speed");
    run_class("--course course.ini");
    expect_grades_of("course");
}

Test(release, its_downloads_change_nothing_when_they_are_given_again) {
    const char *const downloads[] = {"lab-1", "emailed", "lab-2", "team"};
    for (size_t i = 0; i < COUNT_OF(downloads); i++)
        run_class(downloads[i]);
    expect_grades_of("course");
}

Test(release, its_verdicts_stand_though_the_chapters_have_changed) {
    assert_class("--out results", 2);
    cr_expect_eq(graded_count(), 0);
    expect_grades_of("course");
    assert_grader("history student-02 --out results", 0);
    assert_has(get("output.txt"), "was graded by engine release 1.0.0");
    assert_lacks(get("output.txt"), "course file gained");
}

Test(release, a_submission_zip_and_its_manifest_are_read) {
    assert_shell("mkdir in; cp lab-1/*submission.zip in/same.zip");
    assert_class("in", 0);
    assert_has(get("out/grades.csv"), "student,01-hello-openmp,04-reduction,total\nsame,");
    cr_expect_str_empty(notes_of("same", "changed"));
    assert_shell("mkdir in/edited; cp in/same.zip in/edited; mkdir in/edited/04-reduction");
    put("in/edited/04-reduction/reduction.c", answer(9));
    assert_class("in", 0);
    assert_has(notes_of("edited", "changed"), "is not the file that `make submit` packed");
}

Test(release, a_handouts_course_file_works_in_a_workbook_without_its_chapters) {
    put("home/course.ini", get("handout-course.ini"));
    ScoringRules rules;
    GradeOptions options = {0};
    cr_assert(scoring_rules_apply("home", &rules, &options, &(Text){0}));
    cr_expect_arr_eq(options.weights, ((double[]){1, 1, 1.5, 0}), sizeof rules.weights);
    cr_expect(options.skip_speed);
    cr_expect_str_eq(options.device, "sim");
}

// Saves the document as damaged.json, and returns why it cannot be loaded, or "".
static const char *load_error(const json_t *document, bool is_ledger) {
    put("damaged.json", json_dumps(document, 0));
    Text error = {0};
    Ledger ledger = {0};
    VerdictRecord record = {0};
    bool loaded = is_ledger ? ledger_load("damaged.json", &ledger, &(Migration){0}, &error)
                            : record_load("damaged.json", &record, &error);
    cr_assert_eq(loaded, error.length == 0);
    ledger_free(&ledger);
    record_free(&record);
    return text_chars(&error);
}

// Gives each field under `value`, in turn, a value of the wrong type.
static void expect_types_checked(const json_t *document, json_t *value, bool is_ledger) {
    const char *key;
    json_t *member;
    if (json_array_size(value) > 0)
        expect_types_checked(document, json_array_get(value, 0), is_ledger);
    json_object_foreach(value, key, member) {
        json_incref(member);
        json_object_set_new(value, key,
                            json_is_string(member) ? json_integer(1) : json_string("1"));
        const char *error = load_error(document, is_ledger);
        cr_assert(text_starts_with(error, "damaged.json: the field") && strstr(error, key),
                  "%s: %s", key, error);
        json_object_set_new(value, key, member);
        expect_types_checked(document, member, is_ledger);
    }
}

Test(release, every_mistyped_field_is_named) {
    json_t *ledger = load_json("results/store/ledger.json");
    json_object_del(ledger, "published"); // It is no longer read.
    expect_types_checked(ledger, ledger, true);
    glob_t records;
    cr_assert_eq(glob("results/store/records/*.json", 0, NULL, &records), 0);
    for (size_t i = 0; i < records.gl_pathc; i++) {
        json_t *record = load_json(records.gl_pathv[i]);
        expect_types_checked(record, record, false);
    }
}

static void expect_refusal(const char *files, const char *edit, const char *message) {
    assert_shell("rm -r results; cp -r before results; sed -i '%s' results/store/%s; rm -rf "
                 "damaged; cp -r results damaged",
                 edit, files);
    cr_assert_eq(real_grader_in("workbook", "class team --out results"), 3, "%s",
                 get("output.txt"));
    assert_has(get("output.txt"), message);
    assert_shell("diff -r damaged results");
}

Test(release, a_missing_field_stops_the_run_and_changes_nothing) {
    expect_refusal("ledger.json", "s/\"is_work\"/\"iswork\"/",
                   "ledger.json: the field \"senders.blackboard "
                   "student-01.files.01-hello-openmp.is_work\" is missing");
    expect_refusal("records/*", "s/^   \"earned\"/   \"erned\"/",
                   ".json: the field \"criteria[0].earned\" is missing");
    expect_refusal("ledger.json", "s/\"files\"/\"fils\"/", "student-01.fils\" is not part of");
    expect_refusal("records/*", "s/\"version\": 1/\"version\": 2/", "another version");
    expect_refusal("ledger.json", "s|\"record\": \"|&../|", "must be a SHA-256 hash");
}
