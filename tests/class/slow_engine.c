// The grader itself, with the real engine in the real sandbox.
#include <criterion/criterion.h>
#include <glob.h>
#include <jansson.h>
#include <string.h>

#include "common/base/sha256.h"
#include "grader/class/support/exercises.h"
#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

TestSuite(engine, .init = fixture_open, .fini = fixture_close, .timeout = 900);

// As an editor on Windows might save it, with a comment in its own encoding.
static const char *saved_on_windows(const char *source) {
    Text text = {0};
    text_add(&text, "\xEF\xBB\xBF// \xC9l\xE8ve\r\n");
    for (; *source != '\0'; source++)
        text_add(&text, *source == '\n' ? "\r%c" : "%c", *source);
    return text.chars;
}

static const char *wrong_answer(void) {
    return text_format("%s// Not finished.\n", exercises_find(exercises, "1")->skeleton);
}

Test(engine, messy_files_in_every_layout_score_as_clean_ones_do) {
    static const char *const starts[][2] = {
        {"a_1001_52001_", "b_1002_52002_"},
        {"a_11_assignsubmission_file/", "b_12_assignsubmission_file_"},
        {"Lab_a_attempt_2026-03-01-10-00-00_", "Lab_b_attempt_2026-03-01-10-00-00_"},
        {"export/submission_1/", "export/submission_2/"},
        {"wrapper/a/", "wrapper/b/"}};
    static const char expected[] = "student,01-hello-openmp,total\na,10,10\nb,0,0\n";
    put("clean/a/hello_openmp.c", exercises_find(exercises, "1")->solution);
    put("clean/b/hello_openmp.c", wrong_answer());
    assert_grader("class clean --out out", 0);
    assert_file("out/grades.csv", expected);
    PACK("inner.zip",
         {"my work/Hello_OpenMP (1).c.txt",
          .text = saved_on_windows(exercises_find(exercises, "1")->solution)},
         {"__MACOSX/my work/._hello_openmp.c", .text = "junk"});
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        PACK("d.zip", {text_format("%swork.zip", starts[i][0]), .file = "inner.zip"},
             {text_format("%shello_openmp-1.c", starts[i][1]),
              .text = saved_on_windows(wrong_answer())},
             {"submission_metadata.yml", .text =
                                             "submission_1: {submitters: [{name: "
                                             "a}]}\nsubmission_2: {submitters: [{name: b}]}\n"});
        assert_grader(text_format("class d.zip --out out-%zu", i), 0);
        assert_file(text_format("out-%zu/grades.csv", i), expected);
    }
}

Test(engine, a_regrade_repeats_the_seed_and_changes_a_grade_only_when_asked) {
    put("in/a/hello_openmp.c", exercises_find(exercises, "1")->solution);
    assert_grader("class in --out out", 0);
    glob_t records;
    cr_assert_eq(glob("out/store/records/*.json", 0, NULL, &records), 0);
    json_t *record = json_load_file(records.gl_pathv[0], 0, NULL), *criterion;
    size_t i;
    json_array_foreach(json_object_get(record, "criteria"), i, criterion)
        json_object_set_new(criterion, "earned", json_real(0)); // A wrong verdict.
    json_dump_file(record, records.gl_pathv[0], 0);
    assert_grader("regrade a 1 --out out", 0);
    assert_has(get("output.txt"), text_format("seed %.0f", number_at(record, "seed")));
    assert_has(get("output.txt"), "score      0/10                  10/10");
    assert_grader("class --out out", 0);
    assert_has(get("out/grades.csv"), "a,0,0\n");
    assert_grader("regrade a --keep --out out", 0);
    assert_has(get("out/grades.csv"), "a,10,10\n");
    assert_grader("regrade nobody --out out", 3);
}

Test(engine, a_chapters_new_points_wait_for_a_regrade_while_another_assignment_is_graded) {
    assert_shell("\"$WORKBOOK\"/build/bin/workbook new-chapter 41-stencil --private private");
    put("course.ini", "[course]\nprivate = private\n[assignment one]\nchapters = 41\n"
                      "[assignment two]\nchapters = 1\n");
    assert_shell("mkdir -p one/a; patch -o one/a/stencil.c private/solutions/41-*/stencil.c "
                 "private/tests/mistakes/41-*/one-past-the-end.patch");
    assert_grader("class one --course course.ini --out out", 0);
    assert_file("out/grades.csv", "student,41-stencil,total\na,4,4\n");
    assert_shell("sed -i 's/OUTPUT] = 4/OUTPUT] = 3/; s/TECHNIQUE] = 2/TECHNIQUE] = 3/' "
                 "private/chapters/41-*/check.c");
    put("two/a/hello_openmp.c", exercises_find(exercises, "1")->solution);
    assert_grader("class two --out out", 0);
    assert_has(get("out/grades.csv"), "a,10,4,14\n");
    assert_grader("regrade --assignment one --keep --out out", 0);
    assert_has(get("out/grades.csv"), "a,10,3,13\n");
    assert_has(get("out/history.csv"), ",a,41-stencil,4,3,regraded");
}

Test(engine, check_gives_json_autolabs_line_and_an_exit_code) {
    put("right.c", exercises_find(exercises, "4")->solution);
    put("wrong.c", wrong_answer());
    put("course.ini", "[course]\nseed = 5\n[criteria]\nspeed = 0\n"
                      "[assignment lab]\nchapters = 4\nseed = 606\n");
    assert_grader("check reduction right.c --course course.ini --autolab", 0);
    assert_has(get("output.txt"), "seed 606");
    cr_assert(
        text_ends_with(get("output.txt"), "score: 10/10\n{\"scores\":{\"04-reduction\":10}}\n"));
    assert_grader("check 1 wrong.c --json --seed 7", 1);
    json_t *record = json_loads(strchr(get("output.txt"), '{'), 0, NULL);
    cr_assert_eq(number_at(record, "seed"), 7);
    cr_assert_str_eq(text_at(record, "sha256"), sha256_of_file("wrong.c").hex);
    cr_assert_gt(json_array_size(json_object_get(record, "findings")), 0);
    assert_has(text_at(record, "report"), "hello_openmp.c");
    assert_grader("check 1 missing.c", 3);
}
