// Runs many jobs on this machine, each in a process of its own. Compiling and checking run in
// parallel. A job that reaches its timed runs waits until no other job is running.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "grader/class/schedule/job.h"

typedef struct {
    int workers;
    JobContext context;
    JobFunction *run; // job_run, except in tests.
} WorkerPool;

// Leaves a record at each job's record_path. Prints the reason and returns false if it had to stop.
bool worker_pool_run(const WorkerPool *settings, const Job *jobs, size_t count);
