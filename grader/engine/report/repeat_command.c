#include "grader/engine/report/repeat_command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/core/platform.h"

void add_shell_word(Text *command, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    bool quoted = word[strspn(word, plain)] != '\0';
    text_add(command, quoted ? "'" : "");
    for (; *word != '\0'; word++)
        text_add(command, *word == '\'' ? "'\\'%c" : "%c", *word);
    text_add(command, quoted ? "' " : " ");
}

char *path_from_here(const char *path, const char *root) {
    char *here = getcwd(NULL, 0);
    size_t length = strlen(root);
    Text near = {0};
    bool both_inside = here != NULL && text_starts_with(here, root) &&
                       text_starts_with(path, root) && path[length] == '/' &&
                       (here[length] == '/' || here[length] == '\0');
    if (both_inside && text_starts_with(path, here) && path[strlen(here)] == '/') {
        text_add(&near, "%s", path + strlen(here) + 1);
    } else if (both_inside) {
        for (const char *at = here + length; *at != '\0'; at++)
            text_add(&near, "%s", *at == '/' ? "../" : "");
        text_add(&near, "%s", path + length + 1);
    } else {
        text_add(&near, "%s", path);
    }
    free(here);
    return text_take(&near);
}

// A class's report (one with a launcher) names `make check`, which finds the student's own file.
char *repeat_command(const ChapterFiles *files, const char *file, const GradeOptions *options) {
    bool by_make = options->launcher != NULL || file_is_same(file, files->file);
    Text command = {0};
    if (by_make) {
        text_add(&command, "make check CHAPTER=%d ", atoi(files->name));
    } else {
        char *path = text_format("%s/build/bin/workbook", files->root);
        char *program = path_from_here(path, files->root);
        add_shell_word(&command, program);
        text_add(&command, "check %d ", atoi(files->name));
        char *shown_file = path_from_here(file, files->root);
        add_shell_word(&command, shown_file);
        free(shown_file);
        free(program);
        free(path);
    }
    if (files->cuda && !device_is(options->device, "auto"))
        text_add(&command, "%s%s ", by_make ? "DEVICE=" : "--device ", options->device);
    text_add(&command, "%s%" PRIu64, by_make ? "SEED=" : "--seed ", options->seed);
    return text_take(&command);
}
