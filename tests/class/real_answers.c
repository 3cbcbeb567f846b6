#include "tests/class/real_answers.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/base/command.h"
#include "common/base/random.h"
#include "grader/class/support/exercises.h"
#include "grader/engine/core/catalogue.h"
#include "tests/class/fixture.h"

const char *solution_with(const char *chapter, const char *from, const char *to) {
    const char *solution = exercises_find(exercises, chapter)->solution;
    if (from == NULL)
        return solution;
    const char *at = strstr(solution, from);
    cr_assert_not_null(at, "the solution of %s no longer has: %s", chapter, from);
    return text_format("%.*s%s%s", (int)(at - solution), solution, to, at + strlen(from));
}

const char *invented_code(uint64_t seed, const char *variable) {
    Random random = {seed};
    Text code = {0};
    for (int i = 0; i < 20; i++)
        text_add(&code, "%s = %s %c %ld;\n", variable, variable,
                 "+-*/"[random_between(&random, 0, 3)], random_between(&random, 1, 9999));
    return text_take(&code);
}

void hand_in(const char *student, const char *chapter, const char *source) {
    char *path = text_format("sent/%s/%s", student, exercises_find(exercises, chapter)->file);
    put(path, source);
    free(path);
}

bool can_grade_cuda(void) {
    char *nvcc = catalogue_nvcc(exercises->root);
    bool found = nvcc != NULL;
    free(nvcc);
    return found;
}

static void set_environment(void) {
    setenv("WORKBOOK", exercises->root, 1);
    unsetenv("MAKEFLAGS");
    unsetenv("MAKELEVEL");
}

int shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *line = text_format_list(format, arguments);
    va_end(arguments);
    set_environment();
    StringList command = {0};
    Text output = {0};
    strings_split(&command, "sh -ec");
    strings_add(&command, "%s", line);
    int code = command_run(&command, &output);
    put("output.txt", text_chars(&output));
    text_free(&output);
    strings_free(&command);
    free(line);
    return code;
}

pid_t shell_in_background(const char *line) {
    set_environment();
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execlp("sh", "sh", "-c", line, (char *)NULL);
        _exit(127);
    }
    cr_assert_gt(child, 0);
    return child;
}

void break_gcc(void) {
    put("tools/gcc",
        "#!/bin/sh\n"
        "case \"$*\" in *-fopenmp*) echo 'hello_openmp.c:3:1: error: broken' >&2; exit 1; esac\n"
        "PATH=${PATH#*:}\nexec gcc \"$@\"\n");
    assert_shell("chmod 755 .. . tools tools/gcc");
    setenv("PATH", text_format("%s:%s", realpath("tools", NULL), getenv("PATH")), 1);
}
