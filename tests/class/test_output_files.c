// Who can read the results, and what happens to files that are in their way.
#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

static void set_up(void) {
    fixture_open();
    umask(022);
    put("in/student-01/reduction.c", answer(7));
}

TestSuite(output_files, .init = set_up, .fini = fixture_close, .timeout = 120);

Test(output_files, only_the_owner_can_read_the_results) {
    assert_shell("mkdir out");
    assert_class("in", 0);
    assert_shell("find out -mindepth 1 -maxdepth 1 ! -name overrides.csv -perm /077; find "
                 "out/feedback -perm /077");
    assert_file("output.txt", "");
    cr_expect_eq(mode_of("out"), 0755, "a folder that was there is left as it was");
}

Test(output_files, the_course_file_can_let_the_group_read_the_reports) {
    put("course.ini", "[course]\nreadable by = group\n");
    assert_class("in --course course.ini", 0);
    cr_expect_eq(mode_of("out") & 070, 050);
    cr_expect_eq(mode_of("out/grades.csv"), 0640);
    cr_expect_eq(mode_of("out/feedback"), 0750);
    cr_expect_eq(mode_of("out/store"), 0700);
}

Test(output_files, someones_own_file_is_kept) {
    put("out/grades.csv", "my own\n");
    put("out/feedback/mine.txt", "untouched\n");
    assert_class("in", 0);
    assert_has(get("output.txt"), "grades.csv had been edited, or did not come from");
    assert_has(get("out/grades.csv"), "student-01,7");
    assert_file("out/feedback/mine.txt", "untouched\n");
    assert_shell("cat out/backups/*/grades.csv");
    assert_file("output.txt", "my own\n");
}

Test(output_files, each_edit_is_kept_and_nothing_else_is) {
    assert_class("in", 0);
    put("in/student-01/reduction.c", answer(9));
    assert_class("in", 0);
    cr_assert_not(file_exists("out/backups"));
    for (int edit = 1; edit <= 2; edit++) {
        put("out/feedback/student-01.html", text_format("edit %d\n", edit));
        assert_class("", 0);
    }
    assert_shell("find out/backups -type f -exec cat {} + | sort");
    assert_file("output.txt", "edit 1\nedit 2\n");
}

Test(output_files, an_outdated_page_is_deleted_only_if_it_is_unedited) {
    put("in/student-02/reduction.c", answer(3));
    assert_class("in", 0);
    put("out/feedback/student-02.html", "edited\n");
    put("roster.csv", "login,name\nfirst,student-01\nsecond,student-02\n");
    put("course.ini", "[course]\nroster = roster.csv\n");
    assert_class("--course course.ini", 0);
    assert_shell("ls out/feedback; find out/backups -type f -exec cat {} +");
    assert_file("output.txt", "first.html\nsecond.html\nedited\n");
}

Test(output_files, a_run_that_stopped_halfway_does_not_look_like_an_edit) {
    assert_class("in", 0);
    put("in/student-01/reduction.c", answer(9));
    cr_assert(folder_make("out/report.html.part")); // So that writing fails after grades.csv.
    assert_class("in", 3);
    assert_has(get("out/grades.csv"), "student-01,9");
    remove("out/report.html.part");
    put("in/student-01/reduction.c", answer(10));
    assert_class("in", 0);
    cr_assert_not(file_exists("out/backups"));
}

Test(output_files, a_handout_keeps_the_zip_that_had_its_name) {
    put("lab.zip", "my own\n");
    assert_grader("handout 1 --out lab.zip", 0);
    assert_has(get("output.txt"), "is now lab.backup-1.zip");
    assert_file("lab.backup-1.zip", "my own\n");
    cr_expect_eq(mode_of("lab.zip"), 0644);
}
