// 64-bit Arm, which is what a container on a Mac runs: see aarch64.sh.
#include <stdlib.h>

#include "tests/support/shell.h"

TestSuite(aarch64, .init = shell_open, .fini = shell_close, .timeout = 3600);

Test(aarch64, the_tests_of_the_simulator_and_the_probe_pass_under_qemu) {
    shell_need_nvcc();
    if (system("command -v qemu-aarch64 >/dev/null && command -v aarch64-linux-gnu-g++ >/dev/null"))
        cr_skip_test("there is no qemu-aarch64 or no cross compiler: run make setup-all");
    shell_run(0,
              "cd \"$TREE\"; CI=true sh tests/setup/aarch64.sh \"$TEST_FOLDER/../arm\" '"
              "make -j$(nproc) WERROR=-Werror learner-programs build/tests/sim build/tests/openmp"
              " && readelf -h build/tests/sim | grep Machine "
              "&& bash tests/run.sh build/tests/openmp build/tests/sim'");
    shell_expect("AArch64");
    shell_expect("Skipped: 0");
    shell_expect_no("[SKIP]");
}

Test(aarch64, the_pinned_wheels_exist_and_match_their_hashes) {
    if (system("python3 -m pip --version >/dev/null 2>&1") != 0)
        cr_skip_test("there is no pip: run make setup");
    shell_run(0, "python3 -m pip download --quiet --no-cache-dir --no-deps --only-binary :all: "
                 "--platform manylinux2014_aarch64 --require-hashes "
                 "-r \"$TREE/common/install/toolkit.txt\" && "
                 "python3 -m zipfile -e nvidia_cuda_nvcc-*.whl . && readelf -h nvidia/*/bin/nvcc");
    shell_expect("AArch64");
}
