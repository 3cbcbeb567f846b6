#include "grader/engine/mutation/same_code.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

enum { ASSEMBLY_LIMIT_BYTES = 64 << 20 };

// nvcc's host assembly holds the PTX as data.
static StringList assembly_command(const ChapterFiles *chapter) {
    StringList command = {0};
    char *nvcc = chapter->cuda ? catalogue_nvcc(chapter->root) : NULL;
    strings_add(&command, "%s", nvcc != NULL ? nvcc : "gcc");
    strings_split(&command, nvcc != NULL
                                ? "-c -no-compress -gencode=arch=compute_75,code=compute_75 "
                                  "-Xcompiler -S,-fopenmp"
                                : "-S -fopenmp");
    strings_split(&command, "-O2 -w");
    strings_add(&command, "-I%s", chapter->headers);
    free(nvcc);
    return command;
}

// NULL if the source does not compile. The caller frees it.
static char *assembly_of(const ChapterFiles *chapter, const char *folder, const char *source) {
    char *input = text_format("%s/%s", folder, chapter->file_name);
    char *output = text_format("%s/code.s", folder);
    StringList command = assembly_command(chapter);
    strings_add(&command, "%s", input);
    strings_add(&command, "-o");
    strings_add(&command, "%s", output);
    Text printed = {0};
    bool compiled =
        file_write(input, source, strlen(source)) && command_run(&command, &printed) == 0;
    char *assembly = compiled ? file_read(output, ASSEMBLY_LIMIT_BYTES, NULL) : NULL;
    text_free(&printed);
    strings_free(&command);
    free(output);
    free(input);
    return assembly;
}

// The first line names one of the compiler's temporary files.
static const char *after_first_line(const char *text) {
    return text + strcspn(text, "\n");
}

bool same_code(const ChapterFiles *chapter, const char *one, const char *other) {
    char *folder = folder_make_scratch();
    if (folder == NULL)
        return false;
    char *first = assembly_of(chapter, folder, one), *second = assembly_of(chapter, folder, other);
    bool same = first != NULL && second != NULL &&
                strcmp(after_first_line(first), after_first_line(second)) == 0;
    folder_remove(folder);
    free(second);
    free(first);
    free(folder);
    return same;
}
