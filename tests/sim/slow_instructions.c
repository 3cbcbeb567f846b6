// Every family of instructions at edge values, against the ISA and against an H100's answers.
#include <criterion/criterion.h>
#include <stdlib.h>

#include "common/base/command.h"
#include "common/base/file.h"
#include "tests/sim/program.h"

TestSuite(instructions, .timeout = 1200);

static const char RECORDED[] = "tests/sim/h100/instructions.txt.gz";

// The program is correct, so the checks must have nothing to say either.
static void expect_agreement(const char *arguments) {
    ProgramRun run = program_run("instructions", arguments, NULL);
    cr_expect(run.status == 0 && run.errors[0] == '\0', "%.8000s%.2000s", run.output, run.errors);
    program_run_free(&run);
}

static void compare_with_h100(const char *mode) {
    StringList command = {0};
    strings_split(&command, "gzip -dc");
    strings_add(&command, "%s", RECORDED);
    Text answers = {0};
    cr_assert_eq(command_run(&command, &answers), 0, "%.200s", text_chars(&answers));
    char *path = text_format("build/instructions-%s.txt", mode);
    cr_assert(file_write(path, answers.chars, answers.length));
    char *arguments = text_format("%s %s", mode, path);
    expect_agreement(arguments);
    free(arguments);
    free(path);
    text_free(&answers);
    strings_free(&command);
}

Test(instructions, results_are_what_the_isa_defines) {
    expect_agreement("isa");
}

Test(instructions, defined_results_are_an_h100s) {
    compare_with_h100("defined");
}

Test(instructions, nans_and_divisions_by_zero_have_an_h100s_bits) {
    compare_with_h100("undefined");
}
