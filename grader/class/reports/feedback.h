// The page that tells one student what they earned and why.
#pragma once

#include "grader/class/ledger/ledger.h"
#include "grader/class/policy/gradebook.h"

// For an assignment's chapters, or for all if it is NULL. The caller frees both results.
char *feedback_page(const Gradebook *book, const Student *student,
                    const LedgerAssignment *assignment);
char *feedback_file_name(const Student *student);
