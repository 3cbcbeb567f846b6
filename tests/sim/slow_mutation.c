// Damaged PTX gives an error or a fault, never a crash. See mutation/main.c.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/command.h"
#include "common/base/file.h"

TestSuite(mutation, .timeout = 1800);

enum { SEEDS = 1000 };

// Findings go to standard error by the thousand, so only its end, with any crash, is shown.
static char *run_or_fail(const char *line) {
    StringList command = {0};
    strings_split(&command, line);
    Text output = {0};
    int status = command_run(&command, &output);
    cr_assert_eq(status, 0, "%s:\n%s", line,
                 text_chars(&output) + (output.length > 6000 ? output.length - 6000 : 0));
    strings_free(&command);
    return text_take(&output);
}

static void build(void) {
    char *nvcc = file_read("build/nvcc-path", 1 << 16, NULL);
    if (nvcc == NULL || nvcc[0] == '\n')
        cr_skip_test("there is no nvcc to make PTX with");
    nvcc[strcspn(nvcc, "\n")] = '\0';
    StringList command = {0};
    strings_split(&command,
                  "flock build/sim-programs.lock env -u MAKEFLAGS make build/mutation/all");
    strings_add(&command, "NVCC=%s", nvcc);
    Text output = {0};
    cr_assert_eq(command_run(&command, &output), 0, "%s", text_chars(&output));
    text_free(&output);
    strings_free(&command);
    free(nvcc);
}

static char *mutate(const char *file, int first_seed, int last_seed) {
    char *line = text_format("build/mutation/mutate-ptx %s %d %d", file, first_seed, last_seed);
    char *output = run_or_fail(line);
    free(line);
    return output;
}

// Each outcome must be common, or the damage is not reaching what it is meant to try.
static void expect_no_crash(const char *file) {
    build();
    char *output = mutate(file, 0, 0);
    cr_assert(strstr(output, "unread 0, faulted 0, finished 1"), "%s does not run undamaged", file);
    free(output);
    output = mutate(file, 1, SEEDS);
    const char *at = strstr(output, "unread ");
    for (int outcome = 0; outcome < 3; outcome++) {
        at += strcspn(at, "0123456789");
        cr_expect_gt(strtol(at, (char **)&at, 10), SEEDS / 20, "%s", strstr(output, "unread "));
    }
    free(output);
}

Test(mutation, damaged_optimised_ptx_never_crashes) {
    expect_no_crash("build/mutation/corpus.ptx");
}

Test(mutation, damaged_debugging_ptx_never_crashes) {
    expect_no_crash("build/mutation/corpus-G.ptx");
}
