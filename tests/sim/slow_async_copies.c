// An asynchronous copy to shared memory is "not graded", under the name that the programmer wrote.
#include <criterion/criterion.h>
#include <string.h>

#include "common/base/memory.h"
#include "tests/sim/program.h"

TestSuite(async_copies, .timeout = 600);

static const char *const builds[] = {"async_copies", "async_copies-G"};

// `mark` is NULL where the two builds name different lines.
static void expect_not_graded(const char *kernel, const char *mark, const char *says) {
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        ProgramRun run = program_run(builds[i], kernel, NULL);
        cr_expect(mark == NULL || program_found(&run, "async_copies", mark, "unsupported"),
                  "%s: %s", builds[i], run.errors);
        cr_expect_not_null(strstr(run.errors, says), "%s: %s", builds[i], run.errors);
        cr_expect_eq(run.status, 0, "%s: the kernel must still run", builds[i]);
        program_run_free(&run);
    }
}

Test(async_copies, each_interface_is_named_and_an_unused_one_is_not) {
    expect_not_graded("primitive", "primitive", "cannot check __pipeline_memcpy_async");
    expect_not_graded("group", "group", "cannot check cooperative_groups::memcpy_async");
    expect_not_graded("pipeline", NULL, "cannot check cuda::memcpy_async with cuda::pipeline");
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        ProgramRun run = program_run(builds[i], "plain", NULL);
        cr_expect_str_empty(run.errors, "%s: %s", builds[i], run.errors);
        program_run_free(&run);
    }
}
