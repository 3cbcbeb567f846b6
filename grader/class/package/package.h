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
// course's chapters, or all if it has no assignment, but never a private one. On failure `error`
// says why.
bool package_choose_chapters(Package *package, const StringList *named, const char *assignment,
                             Text *error);
bool package_has_chapter(const Package *package, const char *name);
// Also frees the course.
void package_free(Package *package);

// Whether one of its chapters is private or has hidden cases.
bool package_has_private_parts(const Package *package);

// The source of the learner's programs.
void package_add_programs(const Package *package, Bundle *bundle);
// What a student needs of a chapter, with its skeleton as the learner's file.
void package_add_chapter(const Package *package, const ChapterFiles *chapter, Bundle *bundle);
void package_add_solution(const ChapterFiles *chapter, Bundle *bundle);

// A course file with the rules that affect a student, but never the roster or an extension. Only
// an autograder's has the seeds and the private folder. The caller frees it.
char *package_course_file(const Package *package, bool for_autograder);
