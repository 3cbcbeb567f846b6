// Runs jobs on a Slurm cluster, as a job array. The workbook and the results' folder must be at the
// same paths on every node.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "grader/class/schedule/job.h"

typedef struct {
    const char *folder; // The results' folder, as an absolute path. Its slurm/ folder is used.
    const StringList *options; // For sbatch. They come after ours, and so override them.
    bool allow_no_sandbox;
} SlurmSettings;

// Like worker_pool_run. If an array that an earlier call submitted is still there, it is waited for
// and its records are used.
bool slurm_run(const SlurmSettings *slurm, const Job *jobs, size_t count);
