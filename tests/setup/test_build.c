// The build of the workbook itself, when the compiler, the disk or a signal goes against it.
#include <stdlib.h>

#include "tests/setup/sources.h"

static void open_without_cuda(void) {
    sources_open();
    sources_wrap_gcc();
    setenv("NVCC", "none", true);
}

TestSuite(build, .init = open_without_cuda, .fini = shell_close, .timeout = 300);

#define OBJECT "build/obj/common/base/file.o"

static void expect_not_graded(const char *version_line, const char *cause) {
    setenv("VERSION_LINE", version_line, true);
    shell_run(2, "sh common/workbook.sh check 1");
    shell_expect(cause);
    shell_expect("not graded");
    shell_run(3, "sh common/workbook.sh hint 1");
    shell_run(2, "make " OBJECT);
    shell_expect(cause);
    shell_run(0, "test ! -e build && test ! -e .workbook");
}

Test(build, clang_called_gcc_is_named) {
    expect_not_graded("Debian clang version 14.0.6", "tools/gcc is clang, not GCC");
    expect_not_graded("clang version 18.1.8 (Fedora 18.1.8-1.fc40)", "is clang");
}

Test(build, gcc_10_is_named_and_gcc_11_is_accepted) {
    expect_not_graded("gcc (GCC) 10.3.1 20210422 (Red Hat 10.3.1-1)", "is gcc 10.3.1");
    expect_not_graded("gcc (GCC) 8.5.0", "needs gcc 11 or later");
    shell_run(0, "VERSION_LINE='gcc (Ubuntu 11.4.0-1ubuntu1~22.04) 11.4.0' make " OBJECT);
}

Test(build, a_new_gcc_compiles_everything_again) {
    shell_run(0, "make " OBJECT " && ln " OBJECT " first.o && make " OBJECT " && "
                 "[ first.o -ef " OBJECT " ]");
    shell_run(0, "VERSION_LINE='gcc (GCC) 99.1.0' make " OBJECT " && [ ! first.o -ef " OBJECT " ]");
}

Test(build, a_learners_command_asks_make_only_after_a_change) {
    sources_add_nvcc("toolkit", "working");
    sources_add_tool("make", "echo asked; make=$(PATH=${PATH#*:}; command -v make); "
                             "$make build/gcc-version build/nvcc-path; "
                             "install -D /bin/true build/bin/workbook");
    shell_run(0, "sh common/workbook.sh check");
    shell_expect("asked");
    cr_expect_str_eq(shell_run(0, "sh common/workbook.sh check"), "");
    setenv("VERSION_LINE", "gcc (GCC) 99.1.0", true);
    cr_expect_str_eq(shell_run(0, "sh common/workbook.sh check"), "asked\n");
    setenv("NVCC", "toolkit/bin/nvcc", true);
    cr_expect_str_eq(shell_run(0, "sh common/workbook.sh check"), "asked\n");
    cr_expect_str_eq(shell_run(0, "sh common/workbook.sh check"), "");
}

Test(build, goes_on_after_a_kill_in_the_middle_of_an_output) {
    shell_run(0, "KILL_AT='/\\.\\?file\\.o' setsid -w make build/lib/crash.o; test ! -e " OBJECT);
    shell_run(0, "KILL_AT=lib/ setsid -w make build/lib/crash.o; test ! -e build/lib/crash.o");
    shell_run(0, "make build/lib/crash.o && nm build/lib/crash.o");
    shell_expect("file_read");
}

Test(build, every_rule_publishes_its_target_by_renaming) {
    shell_run(0, "for part in tests book chapters solutions; do ln -s \"$TREE/$part\" .; done; "
                 "NVCC=\"$(head -n 1 \"$TREE/build/nvcc-path\")\" sh tests/setup/atomic_rules.sh");
    shell_run(1, "printf 'build/careless:\\n\\techo > $@\\n' >> common/install/rules.mk; "
                 "sh tests/setup/atomic_rules.sh");
    shell_expect("build/careless");
}

// Checks an answer with a small file system of its own on build/.
static void check_on_tmpfs(const char *options) {
    if (system("unshare --map-root-user --mount true 2>/dev/null") != 0)
        cr_skip_test("this user cannot make a mount namespace");
    setenv("OPTIONS", options, true);
    shell_run(2, "mkdir -p build; unshare --map-root-user --mount sh -c "
                 "'mount -t tmpfs -o $OPTIONS tmpfs build && sh common/workbook.sh check 1'");
    shell_expect("not graded");
    shell_expect_no("did not build");
}

Test(build, a_disk_that_is_full_or_fills_is_named) {
    check_on_tmpfs("size=4k");
    shell_expect("No space left on device");
    check_on_tmpfs("size=256k");
    shell_expect("my folder/build is full");
}

Test(build, a_noexec_or_read_only_folder_is_named) {
    check_on_tmpfs("noexec");
    shell_expect("mounted noexec");
    check_on_tmpfs("ro");
    shell_expect("Read-only file system");
}
