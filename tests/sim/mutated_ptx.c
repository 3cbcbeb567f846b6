#include "tests/sim/mutated_ptx.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/command.h"
#include "tests/sim/program.h"

char *mutated_ptx_run(const char *file, int first_seed, int last_seed) {
    program_make("build/ptx-fuzz/all");
    char *line = text_format("build/ptx-fuzz/mutate-ptx %s %d %d", file, first_seed, last_seed);
    StringList command = {0};
    strings_split(&command, line);
    Text output = {0};
    int status = command_run(&command, &output);
    // There are thousands of findings, so only the end of the output, with any crash, is shown.
    cr_assert_eq(status, 0, "%s:\n%s", line,
                 text_chars(&output) + (output.length > 6000 ? output.length - 6000 : 0));
    strings_free(&command);
    free(line);
    return text_take(&output);
}

void mutated_ptx_expect_no_crash(const char *file, int first_seed, int last_seed) {
    char *output = mutated_ptx_run(file, 0, 0);
    cr_assert(strstr(output, "rejected 0, faulted 0, finished 1"), "%s does not run", file);
    free(output);
    output = mutated_ptx_run(file, first_seed, last_seed);
    char *summary = strstr(output, "rejected "), *at = summary;
    for (int outcome = 0; outcome < 3; outcome++) {
        at += strcspn(at, "0123456789");
        cr_expect_gt(strtol(at, &at, 10), (last_seed - first_seed + 1) / 20, "%s", summary);
    }
    free(output);
}
