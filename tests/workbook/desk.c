#include "tests/workbook/desk.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/core/catalogue.h"

static char *scratch, *desk;
static Text printed;

void desk_open(void) {
    scratch = folder_make_scratch();
    cr_assert_not_null(scratch);
    desk = text_format("%s/my desk", scratch);
    cr_assert(folder_make(desk));
    chmod(scratch, 0755); // Some tests come to it as another user.
    char *tree = getcwd(NULL, 0);
    setenv("TREE", tree, true);
    setenv("DESK", desk, true);
    unsetenv("MAKEFLAGS");
    unsetenv("MAKELEVEL");
    unsetenv("OMP_NUM_THREADS");
    free(tree);
}

void desk_open_workbook(void) {
    desk_open();
    char *path = text_format("%s/build/bin:%s", desk, getenv("PATH"));
    setenv("PATH", path, true);
    free(path);
    desk_type(0, "mkdir -p build/bin && cp \"$TREE/build/bin/workbook\" build/bin && "
                 "for part in common grader build/lib build/nvcc-path build/bin/simcc; do "
                 "ln -s \"$TREE/$part\" $part; done && "
                 "workbook new-chapter 01-first && workbook new-chapter 02-second");
}

void desk_close(void) {
    folder_remove(scratch);
    free(scratch);
    free(desk);
    text_free(&printed);
}

const char *desk_type(int code, const char *line) {
    StringList command = {0};
    strings_split(&command, "sh -c");
    strings_add(&command, "cd \"$DESK\" || exit 99; exec </dev/null; %s", line);
    text_free(&printed);
    int actual = command_run(&command, &printed);
    strings_free(&command);
    cr_assert_eq(actual, code, "`%s` exited %d, not %d:\n%.3000s", line, actual, code,
                 text_chars(&printed));
    return text_chars(&printed);
}

void desk_write(const char *name, const char *text) {
    char *path = text_format("%s/%s", desk, name);
    cr_assert(file_write(path, text, strlen(text)));
    free(path);
}

void desk_need_nvcc(void) {
    char *nvcc = catalogue_nvcc(".");
    if (nvcc == NULL)
        cr_skip_test("there is no nvcc");
    free(nvcc);
}

void desk_expect(const char *words) {
    cr_expect_not_null(strstr(text_chars(&printed), words), "no \"%s\" in:\n%.3000s", words,
                       text_chars(&printed));
}

void desk_expect_no(const char *words) {
    cr_expect_null(strstr(text_chars(&printed), words), "\"%s\" in:\n%.3000s", words,
                   text_chars(&printed));
}
