// Records a download in the ledger. Only what is new becomes an event, and no event replaces
// another, so a download may be given at any time, and any number of times.
#pragma once

#include "grader/class/intake/submission.h"
#include "grader/class/ledger/ledger.h"
#include "grader/course/course.h"

// `source` is the download's file or folder.
void merge_download(Ledger *ledger, const Course *course, const LedgerAssignment *assignment,
                    const Download *download, const char *source);

// Takes ownership of the worksheet, and keeps it unless the assignment has a newer one.
void merge_worksheet(Ledger *ledger, const LedgerAssignment *assignment, Worksheet worksheet);
