// The project's own checks can fail: tests/run.sh on a skipped test, and the lint on a cycle.
#include "tests/support/shell.h"

TestSuite(project_checks, .init = shell_open, .fini = shell_close, .timeout = 60);

#define RUN_TESTS "bash \"$TREE/tests/run.sh\" ./suite"
#define FIND_CYCLES "sh \"$TREE/tests/lint/cycles.sh\" objects top"

Test(project_checks, an_unexpected_skip_fails_in_ci_only) {
    shell_write("suite", "#!/bin/sh\necho '[SKIP] a::b: there is no nvcc'\n");
    shell_run(0, "chmod +x suite && CI= " RUN_TESTS);
    shell_run(1, "CI=true " RUN_TESTS);
    shell_run(
        0, "sed -i 's/there is no nvcc/this kernel has no Landlock/' suite && CI=true " RUN_TESTS);
}

Test(project_checks, a_cycle_between_folders_fails) {
    shell_run(
        0,
        "mkdir -p top/a top/b && echo '#include \"top/b/low.h\"' > top/a/high.c && " FIND_CYCLES);
    shell_run(1, "echo '#include \"top/a/other.h\"' > top/b/more.c && " FIND_CYCLES);
    shell_expect("These folders depend on each other");
}

Test(project_checks, a_cycle_of_calls_fails_without_any_include) {
    shell_run(0,
              "mkdir -p top objects/top && echo 'void b(void); void a(void) { b(); }' > top/a.c && "
              "echo 'void a(void); void b(void) { a(); }' > top/b.c && "
              "gcc -c top/a.c -o objects/top/a.o && " FIND_CYCLES);
    shell_run(1, "gcc -c top/b.c -o objects/top/b.o && " FIND_CYCLES);
    shell_expect("These modules depend on each other");
}
