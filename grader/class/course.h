// The course file: a class's assignments, weights, deadlines and penalties.
// book/appendix-instructor.md describes the format.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "common/base/command.h"
#include "common/base/text.h"

enum { COURSE_CRITERIA = 4, COURSE_SPEED = 3 };
extern const char
    *const course_criterion_names[COURSE_CRITERIA]; // output, safety, technique, speed

typedef struct {
    char *name;
    StringList chapters;    // Folder names.
    time_t deadline;        // 0 if there is none.
    char *moodle_worksheet; // A path, or NULL.
    char *canvas_column;    // The gradebook's heading for it, or NULL.
} Assignment;

typedef struct {
    char *chapter;
    double weight;
} ChapterWeight;

typedef struct {
    char *student;
    char *assignment; // NULL for all of them.
    time_t until;     // Either a new deadline,
    long seconds;     // or how much later than everyone else's.
} Extension;

typedef struct {
    char *name;
    char *device;
    char *roster;   // A path, or NULL.
    char *encoding; // Of the roster, the worksheet and the overrides.
    bool has_seed;
    uint64_t seed;
    // Each criterion's points are multiplied by its weight (1 unless the file says otherwise), and
    // the chapter is then scaled back to 10 points.
    double criterion_weights[COURSE_CRITERIA];
    double late_percent_a_day;
    double late_percent_most;
    long grace_seconds;
    Assignment *assignments;
    size_t assignment_count;
    ChapterWeight *chapter_weights;
    size_t chapter_weight_count;
    Extension *extensions;
    size_t extension_count;
} Course;

// A time zone in the file becomes this process's. With a NULL path, gives the rules of a class that
// has no course file. On failure, `error` says what is wrong and where. Either way the caller frees
// the course.
bool course_read(const char *path, Course *course, Text *error);
void course_free(Course *course);

double course_chapter_weight(const Course *course, const char *chapter);
// NULL if no assignment has the chapter.
const Assignment *course_assignment_of(const Course *course, const char *chapter);
const Assignment *course_find_assignment(const Course *course, const char *name);
