// Finds the files that still need grading. Identical files are graded once.
#pragma once

#include "grader/class/ledger/verdicts.h"
#include "grader/class/schedule/job.h"

// Starts as {0}.
typedef struct {
    Job *jobs;
    size_t count;
    size_t file_count; // That count in the gradebook, graded or not.
    StringMap keys;    // A set of those of the jobs' records.
} PendingJobs;

// Also adds each new, complete record to the ledger as a verdict, so call it again after the jobs
// have run. A record that the machine left incomplete never counts, and its file stays pending.
// A mistake in the roster, a decision or a record is added to `error`.
PendingJobs pending_jobs_find(ResultsStore *store, const Course *course, Text *error);

// Adds a job that leaves its record under `key`. Returns false if there already is one.
bool pending_jobs_add(PendingJobs *pending, const ResultsStore *store, const Grading *grading,
                      Sha256 key);
void pending_jobs_free(PendingJobs *pending);
