#include "grader/class/support/exercises.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/version.h"
#include "grader/engine/core/catalogue.h"

static char *read_source(const char *path) {
    char *source = file_read(path, SOURCE_LIMIT_BYTES, NULL);
    return source ? source : text_copy("");
}

// The instructor's own answer is left out, because it changes no verdict.
static void add_hashes(Text *all, const ChapterFiles *chapter, const char *folder,
                       const char *extensions) {
    char *pattern = text_format("%s/*.%s", folder, extensions);
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (strcmp(found.gl_pathv[i], chapter->file) != 0)
            text_add(all, "%s", sha256_of_file(found.gl_pathv[i]).hex);
    globfree(&found);
    free(pattern);
}

// Stored records' keys depend on this, so the files and their order must not change.
static Sha256 revision_of(const ChapterFiles *chapter) {
    Text all = {0};
    text_add(&all, "%s", WORKBOOK_VERSION);
    char *solutions = text_format("%s/solutions/%s", chapter->root, chapter->name);
    add_hashes(&all, chapter, chapter->folder, "{c,cu}");
    add_hashes(&all, chapter, chapter->headers, "{h,cuh}");
    add_hashes(&all, chapter, chapter->folder, "o");
    add_hashes(&all, chapter, solutions, "{c,cu,h,cuh,o}");
    Sha256 revision = sha256_of(all.chars, all.length);
    text_free(&all);
    free(solutions);
    return revision;
}

ExerciseList exercises_load(const char *root) {
    StringList names = catalogue_list(root);
    ExerciseList exercises = {.root = text_copy(root),
                              .items = memory_new(names.count, sizeof(Exercise))};
    for (size_t i = 0; i < names.count; i++) {
        ChapterFiles chapter;
        Text ignored = {0};
        if (catalogue_find(root, names.items[i], &chapter, &ignored)) {
            exercises.items[exercises.count++] =
                (Exercise){text_copy(chapter.name), text_copy(chapter.file_name),
                           read_source(chapter.skeleton), read_source(chapter.solution),
                           revision_of(&chapter)};
            catalogue_free(&chapter);
        }
        text_free(&ignored);
    }
    strings_free(&names);
    return exercises;
}

void exercises_free(ExerciseList *exercises) {
    for (size_t i = 0; i < exercises->count; i++) {
        free(exercises->items[i].name);
        free(exercises->items[i].file);
        free(exercises->items[i].skeleton);
        free(exercises->items[i].solution);
    }
    free(exercises->items);
    free(exercises->root);
}

static const Exercise *find_exactly(const ExerciseList *exercises, const char *name) {
    for (size_t i = 0; i < exercises->count; i++)
        if (strcmp(exercises->items[i].name, name) == 0)
            return &exercises->items[i];
    return NULL;
}

const Exercise *exercises_find(const ExerciseList *exercises, const char *name) {
    const Exercise *exercise = find_exactly(exercises, name);
    ChapterFiles chapter;
    Text ignored = {0};
    if (exercise == NULL && catalogue_find(exercises->root, name, &chapter, &ignored)) {
        exercise = find_exactly(exercises, chapter.name);
        catalogue_free(&chapter);
    }
    text_free(&ignored);
    return exercise;
}
