// Computes the gradebook from the ledger, the course file, the roster and the instructor's
// decisions. It changes none of them, so the same facts always give the same grades.
#pragma once

#include "grader/class/ledger/store.h"
#include "grader/class/policy/gradebook.h"
#include "grader/course/course.h"

// On failure `error` says which file is wrong. Either way the caller frees the gradebook.
bool gradebook_build(Gradebook *book, const ResultsStore *store, const Course *course, Text *error);
