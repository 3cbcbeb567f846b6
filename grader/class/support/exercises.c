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

static char *read_hints(const ChapterFiles *chapter) {
    char *path = text_format("%s/hints.md", chapter->folder);
    char *hints = file_read(path, SOURCE_LIMIT_BYTES, NULL);
    free(path);
    return hints;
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
    char *solutions = text_format("%s/solutions/%s", chapter->home, chapter->name);
    add_hashes(&all, chapter, chapter->folder, "{c,cu}");
    add_hashes(&all, chapter, chapter->headers, "{h,cuh}");
    add_hashes(&all, chapter, chapter->folder, "o");
    add_hashes(&all, chapter, solutions, "{c,cu,h,cuh,o}");
    if (chapter->hidden_cases != NULL)
        text_add(&all, "%s", sha256_of_file(chapter->hidden_cases).hex);
    Sha256 revision = sha256_of(all.chars, all.length);
    text_free(&all);
    free(solutions);
    return revision;
}

ExerciseList exercises_load(const char *root) {
    return exercises_load_with(root, NULL);
}

ExerciseList exercises_load_with(const char *root, const char *private_folder) {
    StringList names = catalogue_list_with(root, private_folder);
    ExerciseList exercises = {.root = text_copy(root),
                              .private_folder = private_folder ? text_copy(private_folder) : NULL,
                              .items = memory_new(names.count, sizeof(Exercise))};
    for (size_t i = 0; i < names.count; i++) {
        ChapterFiles chapter;
        Text ignored = {0};
        if (catalogue_find_with(root, private_folder, names.items[i], &chapter, &ignored)) {
            exercises.items[exercises.count++] =
                (Exercise){.name = text_copy(chapter.name),
                           .file = text_copy(chapter.file_name),
                           .skeleton = read_source(chapter.skeleton),
                           .solution = read_source(chapter.solution),
                           .hints = read_hints(&chapter),
                           .revision = revision_of(&chapter),
                           .is_private = chapter.is_private,
                           .private_folder = exercises.private_folder};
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
        free(exercises->items[i].hints);
    }
    free(exercises->items);
    free(exercises->private_folder);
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
    if (exercise == NULL &&
        catalogue_find_with(exercises->root, exercises->private_folder, name, &chapter, &ignored)) {
        exercise = find_exactly(exercises, chapter.name);
        catalogue_free(&chapter);
    }
    text_free(&ignored);
    return exercise;
}
