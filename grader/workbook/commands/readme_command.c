#include "grader/workbook/commands/readme_command.h"

#include <stdlib.h>
#include <string.h>

#include "grader/workbook/cli/commands.h"
#include "grader/workbook/cli/lines.h"
#include "grader/workbook/cli/screen.h"

static void take_arguments(const StringList *words, StringList *arguments) {
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (strcmp(word, "&&") == 0 || word[0] == '#')
            return;
        if (strcmp(word, "-o") == 0)
            i++;
        else if (strcmp(word, "\\") != 0)
            strings_add(arguments, "%s", word);
    }
}

bool readme_command_parse(const StringList *lines, StringList *arguments) {
    bool in_block = false;
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        in_block ^= text_starts_with(line, "```");
        if (!in_block || !(text_starts_with(line, "gcc ") || text_starts_with(line, "nvcc ")))
            continue;
        StringList words = {0};
        strings_split(&words, line);
        while (text_ends_with(lines->items[i], "\\") && ++i < lines->count)
            strings_split(&words, lines->items[i]);
        take_arguments(&words, arguments);
        strings_free(&words);
        return true;
    }
    return false;
}

static int compile(const ChapterFiles *chapter, const char *compiler, const StringList *arguments,
                   const char *program) {
    StringList command = {0};
    strings_split(&command, "env -C");
    strings_add(&command, "%s", chapter->folder);
    strings_add(&command, "%s", compiler);
    for (size_t i = 0; i < arguments->count; i++)
        strings_add(&command, "%s", arguments->items[i]);
    strings_add(&command, "-o");
    strings_add(&command, "%s", program);
    int code = command_run(&command, NULL);
    strings_free(&command);
    if (code != 0)
        screen_print(STYLE_PLAIN, "It did not build. make check explains the common errors.\n");
    return code == 0 ? EXIT_OK : EXIT_WORK_TO_DO;
}

StringList readme_command_read(const ChapterFiles *chapter) {
    char *readme = text_format("%s/README.md", chapter->folder);
    StringList lines, arguments = {0};
    if (lines_read(readme, &lines))
        readme_command_parse(&lines, &arguments);
    strings_free(&lines);
    free(readme);
    return arguments;
}

CudaArchitecture readme_command_architecture(const ChapterFiles *chapter) {
    StringList arguments = readme_command_read(chapter);
    CudaArchitecture architecture = {0};
    for (size_t i = 0; i < arguments.count && architecture.number == 0; i++) {
        const char *word = arguments.items[i];
        bool value_is_apart = strchr(word, '=') == NULL && i + 1 < arguments.count;
        if (cuda_architecture_is_option(word))
            architecture = cuda_architecture_in(arguments.items[i + value_is_apart]);
    }
    strings_free(&arguments);
    return architecture;
}

int readme_command_build(const ChapterFiles *chapter, const char *compiler, const char *extra,
                         const char *program) {
    StringList arguments = readme_command_read(chapter);
    if (arguments.count == 0)
        return screen_error("%s/README.md has no code block with a gcc or nvcc line",
                            chapter->folder);
    strings_split(&arguments, extra);
    int code = compile(chapter, compiler, &arguments, program);
    strings_free(&arguments);
    return code;
}
