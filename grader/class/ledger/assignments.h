// Keeps the ledger's assignments in step with the course file, and finds those of a download.
#pragma once

#include "grader/class/intake/submission.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/support/exercises.h"
#include "grader/course/course.h"

// Gives each open assignment the chapters that the course file lists now. One that the file no
// longer has leaves the gradebook. Does nothing if the file has no assignments.
void assignments_follow_course(Ledger *ledger, const Course *course);

// Adds to `names` the assignments that the download is for. `wanted` is the instructor's choice, or
// NULL to infer them from the files.
bool assignments_choose(const Ledger *ledger, const Course *course, const Download *download,
                        const char *wanted, StringList *names, Text *error);

// Puts the assignment in the gradebook, with the chapters that it has once the download is added.
// Returns NULL if it would have none.
const LedgerAssignment *assignments_begin(Ledger *ledger, const Course *course,
                                          const ExerciseList *exercises, const Download *download,
                                          const char *name);

// Whether the download was given for the assignment before.
bool assignments_had_download(const Ledger *ledger, const char *name, const Download *download);
