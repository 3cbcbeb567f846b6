#include "grader/workbook/specimen.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/build/diagnostics.h"
#include "grader/workbook/commands.h"
#include "grader/workbook/cures.h"
#include "grader/workbook/place.h"
#include "grader/workbook/recipe.h"
#include "grader/workbook/screen.h"

static bool take_chapter(Specimen *specimen, const char *name) {
    ChapterFiles chapter;
    if (!place_chapter(specimen->root, name, &chapter))
        return false;
    strings_add(&specimen->files, "%s", screen_path(chapter.file));
    if (chapter.driver != NULL)
        strings_add(&specimen->files, "%s", screen_path(chapter.driver));
    StringList recipe = recipe_read(&chapter);
    for (size_t i = 0; i < recipe.count; i++)
        if (recipe.items[i][0] == '-' && strspn(recipe.items[i] + 1, "Dlm") > 0)
            strings_add(&specimen->flags, "%s", recipe.items[i]);
    strings_free(&recipe);
    catalogue_free(&chapter);
    return true;
}

static int vet_files(Specimen *specimen) {
    for (size_t i = 0; i < specimen->files.count; i++) {
        const char *file = specimen->files.items[i];
        if (access(file, R_OK) != 0)
            return screen_trouble("cannot read %s: %s", file, strerror(errno));
        if (!text_ends_with(file, ".c") && !text_ends_with(file, ".cu"))
            return screen_trouble("%s is neither a .c nor a .cu file", file);
        specimen->cuda |= text_ends_with(file, ".cu");
    }
    char *nvcc = catalogue_nvcc(specimen->root);
    bool lacks_nvcc = specimen->cuda && nvcc == NULL;
    free(nvcc);
    if (lacks_nvcc)
        puts("not graded: no nvcc was found. make doctor says what to do.");
    return lacks_nvcc ? EXIT_NOT_GRADED : EXIT_WELL;
}

int specimen_open(Specimen *specimen, const char *root, const Request *request) {
    *specimen = (Specimen){.root = root, .request = request, .scratch = folder_make_scratch()};
    if (specimen->scratch == NULL)
        return screen_trouble("cannot create a folder under TMPDIR: %s", strerror(errno));
    for (size_t i = 0; i < request->flags.count; i++)
        strings_add(&specimen->flags, "%s", request->flags.items[i]);
    const char *first = request_word(request, 0);
    if (first == NULL || (request->words.count == 1 && strchr(file_name(first), '.') == NULL))
        return take_chapter(specimen, first) ? vet_files(specimen) : EXIT_TROUBLE;
    for (size_t i = 0; i < request->words.count; i++)
        strings_add(&specimen->files, "%s", request->words.items[i]);
    return vet_files(specimen);
}

void specimen_close(Specimen *specimen) {
    if (specimen->scratch != NULL)
        folder_remove(specimen->scratch);
    free(specimen->scratch);
    strings_free(&specimen->files);
    strings_free(&specimen->flags);
}

static StringList start_command(const Specimen *specimen) {
    setenv("LC_ALL", "C", true); // The notes on known errors go by the compiler's English words.
    StringList command = {0};
    if (specimen->cuda)
        strings_add(&command, "%s/build/bin/simcc", specimen->root);
    else
        strings_add(&command, "gcc");
    return command;
}

static bool finish_command(const Specimen *specimen, StringList *command, const char *flags,
                           Text *output) {
    strings_split(command, flags);
    for (size_t i = 0; i < specimen->flags.count; i++)
        strings_add(command, "%s", specimen->flags.items[i]);
    bool worked = command_run(command, output) == 0;
    strings_free(command);
    return worked;
}

bool specimen_build(const Specimen *specimen, const char *name, const char *compile_flags,
                    const char *link_flags, const char *library, Text *output) {
    for (size_t i = 0; i < specimen->files.count; i++) {
        StringList compile = start_command(specimen);
        strings_add(&compile, "%s", specimen->files.items[i]);
        strings_split(&compile, "-c -o");
        strings_add(&compile, "%s/%zu.o", specimen->scratch, i);
        if (!finish_command(specimen, &compile, compile_flags, output))
            return false;
    }
    if (link_flags == NULL)
        return true;
    StringList link = start_command(specimen);
    for (size_t i = 0; i < specimen->files.count; i++)
        strings_add(&link, "%s/%zu.o", specimen->scratch, i);
    if (library != NULL)
        strings_add(&link, "%s/build/lib/%s", specimen->root, library);
    strings_add(&link, "-o");
    strings_add(&link, "%s/%s", specimen->scratch, name);
    return finish_command(specimen, &link, link_flags, output);
}

void specimen_show_diagnostics(const Text *output) {
    const char *words = text_chars(output), *note = diagnostics_note(words);
    screen_print(INK_PLAIN, "%s", words);
    // The note on a missing header is about graded files. Here it only wants -I.
    if (note != NULL && strstr(words, "No such file") == NULL)
        screen_print(INK_BOLD, "%s\n", note);
    else if (strstr(words, "error") != NULL)
        cures_print(words);
}
