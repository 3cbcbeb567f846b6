// What `grader handout` and `grader gradescope` share: their arguments, and a cut-down workbook.
#pragma once

#include "grader/class/bundle.h"
#include "grader/course/course.h"
#include "grader/engine/core/catalogue.h"

typedef struct {
    char *root;
    const char *out;
    bool solutions; // --solutions
    Course course;
    ChapterFiles *chapters; // Those named, or else the assignment's, the course's or all.
    size_t chapter_count;
} Edition;

// On failure `error` says why. Free the edition either way.
bool edition_read(int count, char **arguments, Edition *edition, Text *error);
void edition_free(Edition *edition);

// Adds the engine and the chapters, each with its skeleton in place of the learner's file.
void edition_add_workbook(const Edition *edition, Bundle *bundle);

// The rules that bear on a student, as a course file: never the roster or anyone's extension.
// The caller frees it.
char *edition_course_file(const Edition *edition, bool with_seed);
