// A class's rules: its assignments, weights, deadlines and penalties. course_file.h reads them.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "common/base/string_list.h"
#include "grader/course/scoring_rules.h"

// Which of a student's files for a chapter counts.
typedef enum { COUNT_LAST, COUNT_BEST, COUNT_LAST_ON_TIME } CountRule;

// Whether the members of a team in the roster share their files.
typedef enum { TEAMS_NOT_STATED, TEAMS_YES, TEAMS_NO } TeamRule;

// A part of an assignment that a person marks, such as a report.
typedef struct {
    char *name;
    double most;
} HandItem;

typedef struct {
    char *name;
    StringList chapters;    // Folder names.
    time_t deadline;        // 0 if there is none.
    char *moodle_worksheet; // A path, or NULL.
    char *canvas_column;    // Its heading in Canvas's gradebook, or NULL.
    time_t cut_off;         // Later files do not count. If it is 0, the course's rule applies.
    bool has_seed;
    uint64_t seed;
    bool hides_hints; // Its handout has no hints.
    TeamRule teams;
    int dropped_chapters; // How many of the lowest are left out of its total.
    HandItem *items;
    size_t item_count;
} Assignment;

// Another name for a student.
typedef struct {
    char *alias;
    char *student;
} Alias;

typedef struct {
    char *chapter;
    double weight;
} ChapterWeight;

typedef struct {
    char *student;
    char *assignment; // NULL for all of them.
    time_t until;     // A new deadline, or 0.
    long seconds;     // If `until` is 0, how much later the deadline is than everyone else's.
} Extension;

typedef struct {
    char *name;
    char *roster;         // A path, or NULL.
    char *private_folder; // An absolute path, or NULL. See grader/engine/core/catalogue.h.
    char *encoding;       // Of the roster, the worksheet and the overrides.
    bool shares_reports;  // The group that owns the results folder may read its reports.
    bool has_seed;
    uint64_t seed;
    ScoringRules scoring;
    double late_percent_a_day;
    double late_percent_most;
    long grace_seconds;
    bool has_cut_off;
    long cut_off_seconds; // After each deadline.
    int slip_days;        // Each student's free days late, for the whole term.
    CountRule counts;
    int dropped_assignments; // How many of the lowest are left out of the term's total.
    Assignment *assignments;
    size_t assignment_count;
    ChapterWeight *chapter_weights;
    size_t chapter_weight_count;
    Extension *extensions;
    size_t extension_count;
    Alias *aliases;
    size_t alias_count;
    StringList settings; // Each as "[late] most = 50", so that a change can be recorded.
} Course;

// The rules of a class that has no course file.
Course course_default(void);
void course_free(Course *course);

double course_chapter_weight(const Course *course, const char *chapter);
// NULL if no assignment has the chapter.
const Assignment *course_assignment_of(const Course *course, const char *chapter);
const Assignment *course_find_assignment(const Course *course, const char *name);

// The seed that the course file gives the assignment, or else the whole course. `assignment` may be
// NULL. Returns NULL if the file fixes no seed.
const uint64_t *course_fixed_seed(const Course *course, const Assignment *assignment);
