// Finds the ledger's files that still need grading. Identical files are graded once.
#pragma once

#include "grader/class/ledger/store.h"
#include "grader/class/schedule/job.h"
#include "grader/course/course.h"

typedef struct {
    Job *jobs;
    size_t count;
    size_t file_count; // In the ledger, graded or not.
} PendingJobs;

// Also updates the ledger: each file gets the key of its record, and is marked as graded if that
// record is complete. So call it again after the jobs have run. A record that the machine left
// incomplete never counts, and its file stays pending. An invalid record is added to `error`.
PendingJobs pending_jobs_find(ResultsStore *store, const Course *course, Text *error);
void pending_jobs_free(PendingJobs *pending);
