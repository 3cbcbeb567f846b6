// How late a file is, by the deadlines, extensions and cut-offs of the course file.
#pragma once

#include "grader/class/policy/gradebook.h"

// One student's times for one assignment. Each is 0 if there is none.
typedef struct {
    time_t deadline, cut_off;
    bool is_extended;
} Deadline;

// The student that each of the course's extensions is for. One that is for nobody is NULL, and is
// flagged. The caller frees the list.
const Student **lateness_find_owners(Gradebook *book);

Deadline lateness_deadline(const Course *course, const Student **owners, const Student *student,
                           const Assignment *rules);

// Where the time is not known, this is the least lateness that is possible.
Lateness lateness_of(const Course *course, Deadline deadline, const FileVersion *version);
// Why it is a guess, and what settles it. The caller frees it.
char *lateness_explain_guess(const FileVersion *version);

double lateness_percent(const Course *course, int days);
