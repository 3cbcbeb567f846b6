#include "grader/class/syllabus.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/version.h"
#include "grader/engine/grade.h"

static char *read_source(const char *path) {
    char *source = file_read(path, SOURCE_LIMIT_BYTES, NULL);
    return source ? source : text_copy("");
}

// The instructor's own attempt at the exercise is left out, and so are the task and the hints:
// they change no verdict.
static Sha256 edition_of(const ChapterFiles *chapter) {
    Text all = {0};
    text_add(&all, "%s", WORKBOOK_VERSION);
    char *solutions = text_format("%s/solutions/%s", chapter->root, chapter->name);
    const char *folders[] = {chapter->folder, solutions};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *pattern = text_format("%s/*.{c,cu,h,cuh,o}", folders[i]);
        glob_t found = {0};
        glob(pattern, GLOB_BRACE, NULL, &found);
        for (size_t f = 0; f < found.gl_pathc; f++)
            if (strcmp(found.gl_pathv[f], chapter->file) != 0)
                text_add(&all, "%s", sha256_of_file(found.gl_pathv[f]).hex);
        globfree(&found);
        free(pattern);
    }
    Sha256 edition = sha256_of(all.chars, all.length);
    text_free(&all);
    free(solutions);
    return edition;
}

const Syllabus *syllabus_get(void) {
    static Syllabus syllabus;
    if (syllabus.root != NULL)
        return &syllabus;
    syllabus.root = catalogue_own_root();
    StringList names = catalogue_list(syllabus.root);
    syllabus.exercises = memory_new(names.count, sizeof *syllabus.exercises);
    for (size_t i = 0; i < names.count; i++) {
        ChapterFiles chapter;
        Text ignored = {0};
        if (catalogue_find(syllabus.root, names.items[i], &chapter, &ignored)) {
            syllabus.exercises[syllabus.count++] = (Exercise){
                text_copy(chapter.name), text_copy(chapter.file_name),
                read_source(chapter.skeleton), read_source(chapter.solution), edition_of(&chapter)};
            catalogue_free(&chapter);
        }
        text_free(&ignored);
    }
    strings_free(&names);
    return &syllabus;
}

static const Exercise *find_exactly(const char *name) {
    const Syllabus *syllabus = syllabus_get();
    for (size_t i = 0; i < syllabus->count; i++)
        if (strcmp(syllabus->exercises[i].name, name) == 0)
            return &syllabus->exercises[i];
    return NULL;
}

const Exercise *syllabus_find(const char *name) {
    const Exercise *exercise = find_exactly(name);
    ChapterFiles chapter;
    Text ignored = {0};
    if (exercise == NULL && catalogue_find(syllabus_get()->root, name, &chapter, &ignored)) {
        exercise = find_exactly(chapter.name);
        catalogue_free(&chapter);
    }
    text_free(&ignored);
    return exercise;
}
