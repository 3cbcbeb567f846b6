// Merges a download into the ledger. Nothing from an earlier download is lost, unless the same
// student sends a new file for the same chapter.
#pragma once

#include "grader/class/intake/submission.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/support/exercises.h"
#include "grader/course/course.h"

// Adds to `names` the assignments that the download is for. `wanted` is the instructor's choice, or
// NULL to infer them from the files.
bool merge_choose_assignments(const Ledger *ledger, const Course *course, const Download *download,
                              const char *wanted, StringList *names, Text *error);

// Returns how many chapters those assignments have. Also sets has_namesake in the download.
size_t merge_download(Ledger *ledger, const Course *course, const ExerciseList *exercises,
                      Download *download, const StringList *names);
