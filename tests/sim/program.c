#include "tests/sim/program.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/command.h"
#include "common/base/file.h"

enum { LARGEST_FILE_BYTES = 64 << 20 };

static char *read_or_fail(const char *path) {
    char *contents = file_read(path, LARGEST_FILE_BYTES, NULL);
    cr_assert_not_null(contents, "cannot read %s", path);
    return contents;
}

// Tests run side by side, so they take turns at make. The toolkit is the one already chosen.
void program_make(const char *target) {
    static char last_built[100];
    if (strcmp(target, last_built) == 0)
        return;
    snprintf(last_built, sizeof last_built, "%s", target);
    char *nvcc = read_or_fail("build/nvcc-path");
    nvcc[strcspn(nvcc, "\n")] = '\0';
    if (nvcc[0] == '\0')
        cr_skip_test("there is no nvcc to make %s with", target);
    StringList command = {0};
    strings_split(&command, "flock build/sim-programs.lock env -u MAKEFLAGS make");
    strings_add(&command, "NVCC=%s", nvcc);
    strings_add(&command, "%s", target);
    Text output = {0};
    cr_assert_eq(command_run(&command, &output), 0, "%s", text_chars(&output));
    text_free(&output);
    strings_free(&command);
    free(nvcc);
}

ProgramRun program_run(const char *name, const char *arguments, const char *environment) {
    char *program = text_format("build/sim-programs/%s", name);
    program_make(program);
    char *folder = folder_make_scratch();
    char *errors_path = text_format("%s/errors", folder);
    StringList command = {0};
    strings_split(&command, "sh -c");
    strings_add(&command, "exec env \"$@\" 2>\"$0\"");
    strings_add(&command, "%s", errors_path);
    strings_split(&command, environment);
    strings_add(&command, "%s", program);
    strings_split(&command, arguments);
    Text output = {0};
    ProgramRun run = {.status = command_run(&command, &output)};
    run.output = text_copy(text_chars(&output));
    run.errors = read_or_fail(errors_path);
    folder_remove(folder);
    text_free(&output);
    strings_free(&command);
    free(program);
    free(errors_path);
    free(folder);
    return run;
}

void program_run_free(ProgramRun *run) {
    free(run->output);
    free(run->errors);
}

static char *source_name(const char *name) {
    return text_format("%.*s.cu", (int)strlen(name) - (text_ends_with(name, "-G") ? 2 : 0), name);
}

int program_line(const char *name, const char *mark) {
    char *file = source_name(name);
    char *path = text_format("tests/sim/programs/%s", file);
    char *source = read_or_fail(path);
    char *comment = text_format("// %s\n", mark);
    const char *found = strstr(source, comment);
    cr_assert_not_null(found, "no line of %s is marked %s", path, mark);
    int line = 1;
    for (const char *at = source; at < found; at++)
        line += *at == '\n';
    free(comment);
    free(source);
    free(path);
    free(file);
    return line;
}

bool program_found(const ProgramRun *run, const char *name, const char *mark, const char *kind) {
    char *file = source_name(name);
    char *start = text_format("%s:%d: ", file, program_line(name, mark));
    char *end = text_format(" [%s]", kind);
    char *errors = text_copy(run->errors);
    bool found = false;
    for (char *rest = errors; rest != NULL && !found;) {
        const char *row = strsep(&rest, "\n");
        found = text_starts_with(row, start) && text_ends_with(row, end);
    }
    free(errors);
    free(end);
    free(start);
    free(file);
    return found;
}
