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
static void run_class(const char *arguments) {
    int code = real_grader_in("workbook", text_format("class --out results %s", arguments));
    cr_assert_eq(code, 2, "%s", get("output.txt")); // One student's archive is damaged.
    assert_has(get("output.txt"), "0 files to grade, of 10");
    assert_shell("diff -r before/store/records results/store/records; diff -r before/store/files "
                 "results/store/files");
}

static void expect_same_json(const char *expected, const char *found) {
    cr_expect(json_equal(load_json(expected), load_json(found)), "%s differs from %s:\n%s", found,
              expected, get(found));
}

static void expect_reports_of(const char *course) {
    expect_same_json(text_format("expected/%s/results.json", course), "results/results.json");
    // The release's worksheet lacked a column that Moodle requires.
    assert_shell("cd expected/%s; sed -i '1{/(grade)$/!s/$/,Last modified (grade)/}; "
                 "1!{/,-$/!s/$/,-/}' moodle*.csv; "
                 "for file in *.csv; do diff $file ../../results/$file; done",
                 course);
    // A page may say more than it did, in other markup, but every line of its text must be there.
    assert_shell("text() { sed -n '/<h1>/,$s/<[^>]*>//gp' \"$1\"; }; "
                 "for page in expected/%s/feedback/*; do text results/feedback/${page##*/} >new; "
                 "text $page | grep -Fxv -f new || true; done",
                 course);
    assert_file("output.txt", "");
}

Test(release, a_results_folder_gives_the_same_reports_and_ledger) {
    assert_shell("rm -r results/grades.csv results/results.json results/moodle* results/feedback*");
    run_class("");
    expect_reports_of("course");
    expect_same_json("expected/course/ledger.json", "results/store/ledger.json");
    assert_has(get("results/grades.csv"), "student-02,8,4.5,5.26,22.26\n");
    cr_expect_str_eq(listing("results/feedback-lab-2.zip"), listing("before/feedback-lab-2.zip"));
}

Test(release, its_records_with_and_without_speed_follow_a_change_of_weights) {
    run_class("--course course-speed.ini");
    expect_reports_of("course-speed");
    run_class("--course course.ini");
    expect_reports_of("course");
}

static const char *download_hash_of(const char *folder, const char *assignment) {
    json_t *ledger = load_json(text_format("%s/store/ledger.json", folder));
    return text_at(json_object_get(json_object_get(ledger, "assignments"), assignment), "download");
}

Test(release, its_downloads_are_recognised_when_they_are_given_again) {
    const char *const downloads[] = {"lab-1", "emailed", "lab-2", "team"};
    for (size_t i = 0; i < COUNT_OF(downloads); i++)
        run_class(downloads[i]);
    expect_reports_of("course");
    cr_expect_str_eq(download_hash_of("results", "lab-1"), download_hash_of("before", "lab-1"));
    cr_expect_str_eq(download_hash_of("results", "lab-2"), download_hash_of("before", "lab-2"));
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
    bool loaded = is_ledger ? ledger_load("damaged.json", &ledger, &error)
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
        if (strcmp(key, "published") != 0) // That is a set: only its keys are read.
            expect_types_checked(document, member, is_ledger);
    }
}

Test(release, every_mistyped_field_is_named) {
    json_t *ledger = load_json("results/store/ledger.json");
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
