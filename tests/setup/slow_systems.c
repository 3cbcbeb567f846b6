// Set-up with nothing replaced by a stand-in: new Debian systems, clang, and kill -9.
#include <stdlib.h>
#include <unistd.h>

#include "tests/setup/sources.h"

TestSuite(systems, .init = shell_open, .fini = shell_close, .timeout = 3600);

static void need_debootstrap(void) {
    if (geteuid() != 0 || system("test -e .git -a -x /usr/sbin/debootstrap") != 0)
        cr_skip_test("this needs root, a git clone and debootstrap: run make setup-all");
}

// The end of the output is where a failure shows.
#define FRESH_SYSTEM(arguments)                                                                    \
    "cd \"$TREE\"; sh tests/setup/fresh_system.sh " arguments " > \"$TEST_FOLDER/log\" 2>&1; "     \
    "code=$?; tail -c 2500 \"$TEST_FOLDER/log\"; exit $code"

Test(systems, both_readme_commands_pass_in_a_new_debian_13) {
    need_debootstrap();
    shell_run(0, FRESH_SYSTEM("trixie readme"));
}

Test(systems, a_user_without_sudo_or_pip_reaches_full_marks_in_chapter_14) {
    need_debootstrap();
    shell_run(0, FRESH_SYSTEM("trixie learner"));
    shell_expect("score: 10/10");
}

Test(systems, real_clang_called_gcc_is_named) {
    if (system("command -v clang >/dev/null") != 0)
        cr_skip_test("there is no clang: run make setup-all");
    shell_run(2, "\"$TREE/build/bin/workbook\" init work && mkdir tools && "
                 "ln -s \"$(command -v clang)\" tools/gcc && "
                 "PATH=\"$TEST_FOLDER/tools:$PATH\" make -C work check");
    shell_expect("is clang, not GCC");
    shell_expect("not graded");
}

// Each attempt gets a little longer than the one before, so the build always advances.
Test(systems, a_first_build_survives_being_killed_again_and_again) {
    shell_need_nvcc();
    setenv("CFLAGS", "-O0", true);
    shell_run(
        0, "\"$TREE/build/bin/workbook\" init work && cd work && tenths=1 && "
           "cp solutions/14-*/vector_add.cu chapters/14-*/ && "
           "while WORKBOOK_WHOLE=1 timeout -s KILL ${tenths}e-1 make progress; "
           "code=$?; [ $code = 137 ]; do tenths=$((tenths + 1)); done > log 2>&1; "
           "tail -n 5 log; [ $code = 0 ] && [ $tenths -gt 2 ] && make check CHAPTER=14 DEVICE=sim");
    shell_expect("score: 10/10");
}
