// Gives a download's submissions their times from the file that --times names.
#pragma once

#include "grader/class/intake/submission.h"
#include "grader/class/intake/times_file.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/policy/roster.h"
#include "grader/course/course.h"

typedef struct {
    const char *path; // Of the file, for messages.
    const SubmissionTimes *times;
    const Course *course;
    const Ledger *ledger;
    const LedgerAssignment *assignment;
    Roster *roster; // The download's submitters are added to it.
} GivenTimes;

// Adds a note to the download for each row that has no effect although it seems meant to.
void given_times_apply(const GivenTimes *given, Download *download);
