// What a handout and a Gradescope autograder share: a workbook with only some of the chapters.
#pragma once

#include "grader/class/package/bundle.h"
#include "grader/course/course.h"

// The caller sets `root` and `course`, then calls package_choose_chapters.
typedef struct {
    const char *root;
    Course course;
    ChapterFiles *chapters;
    size_t chapter_count;
} Package;

// Takes the named chapters and those of the assignment, which may be NULL. With neither, takes the
// course's chapters, or all if it has no assignment. On failure `error` says why.
bool package_choose_chapters(Package *package, const StringList *named, const char *assignment,
                             Text *error);
bool package_has_chapter(const Package *package, const char *name);
// Also frees the course.
void package_free(Package *package);

// Adds the learner's programs and the chapters, each with its skeleton as the learner's file.
void package_add_workbook(const Package *package, Bundle *bundle);

// A course file with the rules that affect a student, but never the roster or an extension.
// The caller frees it.
char *package_course_file(const Package *package, bool with_seed);
