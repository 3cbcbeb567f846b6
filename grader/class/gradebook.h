// The class's grades: the ledger, read through the course file, the roster and the overrides.
#pragma once

#include "grader/class/roster.h"
#include "grader/class/store.h"
#include "grader/class/syllabus.h"
#include "grader/course/course.h"

// One student's standing in one chapter.
typedef struct {
    const json_t *sender;
    const json_t *file;    // The newest that they sent, or NULL.
    const json_t *counted; // The one that is graded: an earlier one if the newest has no verdict.
    const char *held;      // With no file: why that is not a zero. Else NULL.
    bool is_known;         // If not, the chapter is "not graded" and `points` means nothing.
    double earned;         // Before any penalty or override.
    double points;
    int days_late;
    double late_percent;
    bool has_set_points, has_set_days; // By the overrides file,
    char *reason;                      // which also says why.
} Grade;

typedef struct {
    const Person *person;
    json_t *senders;
    json_t *notes;        // Each has a kind (see flags.h) and a text.
    Grade *grades;        // One for each of the gradebook's chapters.
    bool may_be_doubtful; // A submission that fits several students may be this one's.
} Student;

typedef struct {
    const Store *store;
    const Course *course;
    Roster roster;
    Student *students; // In the roster's order.
    size_t student_count;
    Student **sorted; // By label.
    const Exercise **chapters;
    size_t chapter_count;
    json_t *notes; // About the class as a whole.
} Gradebook;

// On failure `error` says which file is wrong. Either way the caller frees the gradebook.
bool gradebook_read(Gradebook *book, const Store *store, const Course *course, Text *error);
void gradebook_free(Gradebook *book);

// NULL, and the cause, unless `who` is exactly one student.
Student *gradebook_find(const Gradebook *book, const char *who, Text *error);

// The record of a grade, under the course's weights, or NULL. The caller frees it.
json_t *gradebook_record(const Gradebook *book, const Grade *grade);

typedef struct {
    bool is_known;
    bool is_submitted;
    double points, most;
} Total;

// Over the chapters in a JSON list, or over all of them with NULL.
Total gradebook_total(const Gradebook *book, const Student *student, const json_t *chapters);
