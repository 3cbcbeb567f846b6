#include "grader/engine/system/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/command.h"

Compiler compiler_read_version(const char *description) {
    // In "Debian clang version 14.0.6", "Cuda compilation tools, release 13.0, V13.0.88" and
    // "gcc (Debian 12.2.0-14) 12.2.0", the number follows this text.
    static const char *const signs[][2] = {
        {"clang", "clang version "}, {"nvcc", "tools, release "}, {"gcc", ") "}};
    Compiler compiler = {.description = text_copy(description)};
    for (size_t i = 0; i < sizeof signs / sizeof *signs && compiler.major <= 0; i++) {
        const char *number = description;
        while (compiler.major <= 0 && (number = strstr(number, signs[i][1])) != NULL) {
            number += strlen(signs[i][1]);
            compiler.major = atoi(number);
            compiler.is_clang = i == 0;
            snprintf(compiler.name, sizeof compiler.name, "%s %.*s", signs[i][0],
                     (int)strspn(number, "0123456789."), number);
        }
    }
    return compiler;
}

Compiler compiler_find(const char *path) {
    if (path == NULL)
        return (Compiler){0};
    StringList command = {0};
    Text output = {0};
    Compiler compiler = {0};
    strings_add(&command, "%s", path);
    strings_add(&command, "--version");
    if (command_run(&command, &output) == 0) {
        compiler = compiler_read_version(text_chars(&output));
        compiler.path = text_copy(path);
    }
    text_free(&output);
    strings_free(&command);
    return compiler;
}

void compiler_free(Compiler *compiler) {
    free(compiler->path);
    free(compiler->description);
    *compiler = (Compiler){0};
}
