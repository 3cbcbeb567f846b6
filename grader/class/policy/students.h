// Joins the ledger's submitters into students, and gives each student their own and their team's
// files. The result does not depend on the order in which the submitters appeared.
#pragma once

#include "grader/class/policy/gradebook.h"

// Fills in the gradebook's students. It must already have its roster and its chapters.
void students_list(Gradebook *book);

// The index of the person that one of the course's aliases makes of this submitter. Negative if it
// has no alias, or if the roster does not have that person.
long students_find_alias(const Roster *roster, const Course *course, const Identity *identity);

// The student's team in the roster for this assignment, or NULL.
const char *students_team(const Gradebook *book, const Student *student,
                          const LedgerAssignment *assignment);

// Flags what is in doubt about who the student is, or whose work they have been given.
// Returns whether the assignment's grade must be held.
bool students_flag_doubts(const Gradebook *book, Student *student,
                          const LedgerAssignment *assignment);
