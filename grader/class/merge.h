// Enters a download in the ledger. Nothing that an earlier download brought is lost, unless the
// same student now sends a new file for the same chapter.
#pragma once

#include "grader/class/store.h"
#include "grader/course/course.h"

// The one assignment of a class that names none.
#define UNNAMED_ASSIGNMENT "workbook"

// `download` is from intake_class(). `wanted` names its assignment, or is NULL to have that worked
// out. Adds to `names` the assignments that it is to be taken for.
bool merge_choose(const Store *store, const Course *course, const json_t *download,
                  const char *wanted, StringList *names, Text *error);

// Returns how many chapters those assignments have.
size_t merge_download(Store *store, const Course *course, const json_t *download,
                      const StringList *names);
