// Computes the gradebook: joins submitters into students, chooses each student's file for each
// chapter, scores it, and applies the overrides and the late penalty.
#pragma once

#include "grader/class/ledger/store.h"
#include "grader/class/policy/gradebook.h"
#include "grader/course/course.h"

// On failure `error` says which file is wrong. Either way the caller frees the gradebook.
bool gradebook_build(Gradebook *book, const ResultsStore *store, const Course *course, Text *error);
