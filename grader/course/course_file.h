// Reads the whole course file. book/appendix-instructor.md lists its settings.
#pragma once

#include "grader/course/course.h"

// `root` is the workbook whose chapters the file names. With a NULL path, gives the rules of a
// class that has no course file. A time zone in the file becomes this process's time zone.
// On failure `error` says what is wrong and where. Either way the caller frees the course.
bool course_file_read(const char *root, const char *path, Course *course, Text *error);

// The same, for a results folder. The file may also name the chapters in `graded`, which have
// stored grades, even if this workbook lacks them.
bool course_file_read_graded(const char *root, const char *path, const StringList *graded,
                             Course *course, Text *error);
