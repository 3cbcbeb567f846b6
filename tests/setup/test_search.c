// common/find-nvcc.sh: which toolkit is chosen, and when it is tested again.
#include <stdlib.h>

#include "tests/setup/sources.h"

TestSuite(search, .init = sources_open, .fini = shell_close, .timeout = 120);

#define FIND "NVCC=first/bin/nvcc CUDA_HOME=second sh common/find-nvcc.sh"
#define COMPILATIONS "wc -l < compilations"

Test(search, takes_the_first_toolkit_that_works) {
    sources_add_nvcc("first", "working");
    sources_add_nvcc("second", "working");
    cr_expect_str_eq(shell_run(0, FIND), "first/bin/nvcc\n");
}

Test(search, passes_over_a_broken_or_old_toolkit) {
    sources_break_real_toolkits();
    sources_add_nvcc("first", "broken");
    sources_add_nvcc("second", "working");
    cr_expect_str_eq(shell_run(0, FIND), "second/bin/nvcc\n");
    shell_run(0, FIND " --test");
    shell_expect("first/bin/nvcc does not work on this machine:\nerror: unsupported GNU version");
    shell_run(0, "mv first/bin/broken first/bin/old; " FIND " --test");
    shell_expect("12 or later");
    shell_expect("second/bin/nvcc\n");
}

Test(search, records_a_broken_toolkit_when_none_works) {
    sources_break_real_toolkits();
    sources_add_nvcc("first", "broken");
    cr_expect_str_eq(shell_run(1, FIND), "first/bin/nvcc\n");
    cr_expect_str_eq(shell_run(0, "make build/nvcc-path NVCC=first/bin/nvcc; cat build/nvcc-path"),
                     "first/bin/nvcc\nBuild cuda_13.4\n");
}

Test(search, none_hides_every_toolkit) {
    cr_expect_str_eq(shell_run(0, "make build/nvcc-path NVCC=none; cat build/nvcc-path"), "\n");
}

Test(search, remembers_a_result_until_one_of_its_inputs_changes) {
    sources_wrap_gcc();
    sources_add_nvcc("first", "working");
    cr_expect_str_eq(shell_run(0, FIND ">out; " FIND ">out; " COMPILATIONS), "1\n");
    cr_expect_str_eq(shell_run(0, "CPATH=headers " FIND ">out; " COMPILATIONS), "2\n");
    cr_expect_str_eq(shell_run(0, "VERSION_LINE='g++ (GCC) 99.1' " FIND ">out; " COMPILATIONS),
                     "3\n");
    cr_expect_str_eq(shell_run(0, "echo >> first/bin/nvcc; " FIND ">out; " COMPILATIONS), "4\n");
}

Test(search, remembers_a_failure_until_set_up_tests_it_again) {
    sources_break_real_toolkits();
    sources_add_nvcc("first", "broken");
    sources_add_nvcc("second", "working");
    shell_run(0, FIND "; rm first/bin/broken");
    cr_expect_str_eq(shell_run(0, FIND), "second/bin/nvcc\n");
    cr_expect_str_eq(shell_run(0, FIND " --test > out; " FIND), "first/bin/nvcc\n");
}

// CUDA 13.2 is the first release that compiles with these headers.
Test(search, judges_the_real_toolkit_against_the_headers_of_a_new_glibc) {
    shell_need_nvcc();
    shell_run(0, "export NVCC=\"$(head -n 1 \"$TREE/build/nvcc-path\")\"; "
                 "[ \"$(sh common/find-nvcc.sh)\" = \"$NVCC\" ] || exit 1; "
                 "CPATH=\"$STAND_INS/glibc-2.42\" sh common/find-nvcc.sh --test > said 2>&1; "
                 "cat said; if \"$NVCC\" --version | grep -q 'release \\(12\\.\\|13\\.[01],\\)'; "
                 "then grep -q rsqrt said; else [ \"$(cat said)\" = \"$NVCC\" ]; fi");
}
