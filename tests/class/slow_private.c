// A marker is planted in every private file. Then everything that leaves the instructor is made, in
// a small copy of the workbook, and searched for it.
#include <criterion/criterion.h>
#include <stdlib.h>

#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

TestSuite(private_material, .init = fixture_open, .fini = fixture_close, .timeout = 900);

static const char hidden_cases[] =
    "#include \"check.c\"\n"
    "#include \"grader/check/hidden.h\"\n"
    "static void check_hidden(Run *run, const long *sizes) {\n"
    "    case_number(run, \"PLANTED\", 1);\n"
    "    check_largest(run, sizes);\n"
    "    case_advise(run, \"PLANTED advice\");\n"
    "    case_show(run, \"PLANTED picture\");\n"
    "}\n"
    "static const Case hidden[] = {{\"find_largest\", check_hidden, .sizes = {4242, 100}}};\n"
    "const HiddenCases hidden_cases = {hidden, COUNT_OF(hidden)};\n";

static void make_workbook(void) {
    assert_shell("chmod 755 ..; \"$WORKBOOK/build/bin/workbook\" init copy; cd copy; "
                 "find chapters solutions -mindepth 1 -maxdepth 1 ! -name 04-reduction "
                 "-exec rm -r {} +; rm -r tests; mkdir build; "
                 "cp -R \"$WORKBOOK/build/bin\" \"$WORKBOOK/build/lib\" build; : >build/nvcc-path");
    setenv("PATH", text_format("%s:%s", realpath("copy/build/bin", NULL), getenv("PATH")), 1);
}

// The files that the exam's own handout needs get PLANTED-TASK, and the others PLANTED-SECRET.
static void make_private_folder(void) {
    assert_shell("workbook new-chapter 40-final --private private; "
                 "workbook verify 40 --private private");
    put("answer.c", get("private/solutions/40-final/final.c"));
    put("private/hidden/04-reduction.c", hidden_cases);
    put("private/book/notes.md", "");
    put("private/book/figures/40-debrief.svg", "");
    assert_shell("cd private; printf '\\n## Debrief\\n![](figures/40-debrief.svg)\\n' "
                 ">>book/40-final.md; rm -r build; "
                 "find . -type f | while read -r file; do case $file in "
                 "*/hints.md) word=SECRET ;; ./chapters/*) word=TASK ;; *) word=SECRET ;; esac; "
                 "echo \"// PLANTED-$word\" >>\"$file\"; done");
    // The instructor keeps the course file at the top of the workbook, which installs copy.
    put("copy/course.ini",
        "; PLANTED-SECRET\n[course]\nprivate = ../private\n[criteria]\nspeed = 0\n"
        "[assignment lab]\nchapters = 4\n"
        "[assignment exam]\nchapters = 40\nhints = no\n");
}

// This fails the hidden case alone, and prints that case's input.
static const char *answer_that_fails_in_hiding(void) {
    return text_format(
        "#include <stdio.h>\n%s",
        solution_with("04", "    return largest;",
                      "    if (n == 4200 + 42)\n        printf(\"%s%s\\n\", \"PLAN\", \"TED\");\n"
                      "    return n == 4200 + 42 ? 0 : largest;"));
}

static void run_gradescope(const char *assignment) {
    assert_shell("rm -rf platform; mkdir platform; grader gradescope --course copy/course.ini "
                 "--assignment %s --out platform/a.zip",
                 assignment);
    unzip("platform/a.zip", "platform");
    assert_shell("cp -R copy/build platform/workbook; platform/workbook/build/bin/grader "
                 "gradescope-run sent/student-01 public/gradescope-%s.json >public/%s.log",
                 assignment, assignment);
}

static void expect_no_marker(const char *marker, const char *folder) {
    shell("grep -rlaE '%s' %s", marker, folder);
    assert_file("output.txt", "");
}

static void make_handouts_and_installs(void) {
    assert_shell("mkdir public; "
                 "grader handout --course copy/course.ini --assignment lab --out public/lab; "
                 "grader handout --course copy/course.ini --out public/course; "
                 "grader handout --course copy/course.ini --assignment lab --solutions "
                 "--out public/solutions; "
                 "grader handout --course copy/course.ini --assignment exam --out exam; "
                 "workbook init public/init; cd copy; "
                 "sh common/install/install.sh install \"$PWD/../public/prefix\"");
    assert_has(get("public/init/course.ini"), "speed = 0");
}

Test(private_material, reaches_no_handout_install_feedback_page_or_gradescope_result) {
    make_workbook();
    make_private_folder();
    put("sent/student-01/reduction.c", answer_that_fails_in_hiding());
    put("sent/student-02/reduction.c", solution_with("04", NULL, NULL));
    assert_shell("grader class sent --course copy/course.ini --assignment lab --out out");
    cr_expect_lt(number_at(result_of("student-01"), "total"), 10);
    cr_expect_eq(number_at(result_of("student-02"), "total"), 10);
    assert_has(get("out/feedback/student-01.html"), "a hidden case does not give the right output");
    expect_no_marker("40-final|final\\.c", "out/feedback");

    put("sent/student-01/final.c", get("answer.c"));
    assert_shell("grader class sent --assignment exam --out out");
    assert_has(get("out/feedback/student-01.html"), "40-final: 10 of 10");
    make_handouts_and_installs();
    expect_no_marker("40-final", "public/*/course.ini public/*/book public/*/chapters");
    run_gradescope("lab");
    assert_has(get("public/gradescope-lab.json"), "a hidden case does not give the right output");
    run_gradescope("exam");
    assert_has(get("public/gradescope-exam.json"), "score: 10/10");
    unzip("out/feedback-lab.zip", "public/feedback-lab");
    unzip("out/feedback-exam.zip", "public/feedback-exam");

    expect_no_marker("PLANTED", "public out/feedback copy/build");
    expect_no_marker("4242", "public/feedback-lab/* public/gradescope-lab.json -w");
    expect_no_marker("PLANTED-SECRET", "exam");
    assert_has(get("exam/chapters/40-final/README.md"), "PLANTED-TASK");

    // The instructor can see what the student cannot.
    shell("grader check 4 sent/student-01/reduction.c --course copy/course.ini --show-hidden");
    assert_has(get("output.txt"), "PLANTED advice");
}

Test(private_material, a_broken_private_file_is_not_quoted_to_a_student) {
    put("private/hidden/04-reduction.c", "PLANTED is not C\n");
    put("course.ini", "[course]\nprivate = private\n");
    hand_in("student-01", "04", solution_with("04", NULL, NULL));
    assert_grader("class sent --course course.ini --out out", 2);
    assert_has(get("out/feedback/student-01.html"), "hidden cases do not load");
    expect_no_marker("PLANTED", "out");
    shell("\"$WORKBOOK/build/bin/workbook\" verify 4 --private private");
    assert_has(get("output.txt"), "PLANTED is not C");
}

Test(private_material, a_timed_hidden_case_is_refused_and_not_ignored) {
    put("private/hidden/04-reduction.c",
        "#include \"check.c\"\n#include \"grader/check/hidden.h\"\n"
        "static const Case hidden[] = {{\"integrate_pi\", check_pi, {9}, USE_TIMED}};\n"
        "const HiddenCases hidden_cases = {hidden, 1};\n");
    put("right.c", solution_with("04", NULL, NULL));
    cr_assert_eq(shell("\"$WORKBOOK/build/bin/workbook\" check 4 right.c --private private"), 2);
    assert_has(get("output.txt"), "Case 1 is timed");
}
