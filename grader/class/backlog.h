// Which of the ledger's files still need grading. Identical files are graded once.
#pragma once

#include "grader/class/job.h"
#include "grader/class/store.h"
#include "grader/course/course.h"

typedef struct {
    Job *jobs;
    size_t count;
    size_t file_count; // In the ledger, graded or not.
} Backlog;

// Also brings the ledger up to date: each file is given the key of its record, and is marked as
// graded if that record is whole. So call it again when the jobs have run.
Backlog backlog_find(Store *store, const Course *course);
void backlog_free(Backlog *backlog);
