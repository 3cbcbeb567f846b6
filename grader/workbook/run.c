// workbook run: the chapter's own program, with no grader, in the chapter's folder.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/engine/system/machine.h"
#include "grader/workbook/commands.h"
#include "grader/workbook/recipe.h"
#include "grader/workbook/screen.h"

static bool is(const char *device, const char *name) {
    return strcmp(device == NULL ? "auto" : device, name) == 0;
}

static int build_cuda(const ChapterFiles *chapter, const char *device, const char *program) {
    char *nvcc = catalogue_nvcc(chapter->root);
    char *simcc = text_format("%s/build/bin/simcc", chapter->root);
    bool on_gpu = (is(device, "auto") || is(device, "gpu")) && machine_gpu().usable;
    int code = EXIT_NOT_GRADED;
    if (nvcc == NULL || (is(device, "gpu") && !on_gpu)) {
        screen_trouble("no %s was found. make doctor says what to do.",
                       nvcc ? "usable GPU" : "nvcc");
    } else if (on_gpu) {
        code = recipe_build(chapter, nvcc, "-arch=native", program);
    } else {
        fputs("Running on the simulator, so any times are modelled.\n", stderr);
        code = recipe_build(chapter, simcc, NULL, program);
    }
    free(simcc);
    free(nvcc);
    return code;
}

static int start(const ChapterFiles *chapter, const Request *request, const char *program) {
    StringList command = {0};
    strings_split(&command, "env -C");
    strings_add(&command, "%s", chapter->folder);
    const char *device = request->device;
    if (!is(device, "auto") && !is(device, "gpu") && !is(device, "sim"))
        strings_add(&command, "SIM_DEVICE=%s", device);
    strings_add(&command, "../../build/run/%s", file_name(program));
    for (size_t i = 0; i < request->arguments.count; i++)
        strings_add(&command, "%s", request->arguments.items[i]);
    int code = command_run(&command, NULL);
    strings_free(&command);
    if (code > 128 && code < 160)
        screen_print(INK_RED, "The program was stopped: %s. make check names the line.\n",
                     strsignal(code - 128));
    return code;
}

int command_run_chapter(const ChapterFiles *chapter, const Request *request) {
    char *folder = text_format("%s/build/run", chapter->root);
    char *program = text_format("%s/%s", folder, chapter->name);
    int code;
    if (!folder_make(folder))
        code = screen_trouble("cannot create %s: %s", folder, strerror(errno));
    else if (chapter->cuda)
        code = build_cuda(chapter, request->device, program);
    else
        code = recipe_build(chapter, "gcc", NULL, program);
    if (code == EXIT_WELL)
        code = start(chapter, request, program);
    free(program);
    free(folder);
    return code;
}
