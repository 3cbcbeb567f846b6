// The work that each OpenMP solution is timed on. Sizes are those of its chapter's `make run`.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;
    void (*run)(long size);
    long size;
    double (*digest)(long size); // Of the last run's output, to compare one team's with another's.
    void (*prepare)(long size);  // Before each run, and not timed. May be NULL.
    bool has_faster_file;        // The target then applies to that file.
} Job;

extern const Job jobs[]; // The last has no name.

void jobs_make_inputs(void);

// Prepares the job, runs it once with the current size of team, and returns the wall-clock time.
double job_seconds(const Job *job);
