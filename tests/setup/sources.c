#include "tests/setup/sources.h"

#include <stdlib.h>

#include "common/base/text.h"

static void set_and_free(const char *variable, char *value) {
    setenv(variable, value, true);
    free(value);
}

static void type_and_free(char *line) {
    shell_run(0, line);
    free(line);
}

void sources_open(void) {
    shell_open();
    const char *folder = getenv("TEST_FOLDER");
    set_and_free("STAND_INS", text_format("%s/tests/setup/stand_ins", getenv("TREE")));
    set_and_free("PATH", text_format("%s/tools:%s", folder, getenv("PATH")));
    set_and_free("HOME", text_format("%s/home", folder));
    unsetenv("XDG_DATA_HOME");
    unsetenv("NVCC");
    setenv("CFLAGS", "-O0", true);
    shell_run(0,
              "mkdir tools home && for part in Makefile .gitattributes .gitignore common grader; "
              "do cp -R \"$TREE/$part\" .; done");
}

void sources_add_nvcc(const char *folder, const char *state) {
    type_and_free(text_format("install -D \"$STAND_INS/nvcc.sh\" %s/bin/nvcc && touch %s/bin/%s",
                              folder, folder, state));
}

void sources_wrap_gcc(void) {
    shell_run(0, "for name in gcc g++; do install \"$STAND_INS/gcc.sh\" tools/$name; done");
}

void sources_break_real_toolkits(void) {
    setenv("NVCC_PREPEND_FLAGS", "--no-such-option", true);
}

void sources_add_tool(const char *name, const char *script) {
    char *path = text_format("tools/%s", name);
    char *text = text_format("#!/bin/sh\n%s\n", script);
    shell_write(path, text);
    shell_run(0, "chmod +x tools/*");
    free(text);
    free(path);
}
