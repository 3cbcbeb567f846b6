// Runs jobs on a Slurm cluster, as a job array. The workbook and the results' folder must be at the
// same paths on every node.
#pragma once

#include "common/base/command.h"
#include "grader/class/job.h"

typedef struct {
    const char *folder;        // The results' folder, as an absolute path. slurm/ in it is ours.
    const StringList *options; // For sbatch. They come after ours, and so overrule them.
    bool allow_no_sandbox;
} Slurm;

// Like runner_run. If an array that an earlier call submitted is still there, it is waited for and
// its records are used.
bool slurm_run(const Slurm *slurm, const Job *jobs, size_t count);

// The list that an array's tasks share out, in the folder where they start:
//   {"version": 1, "tasks": 3, "allow_no_sandbox": false,
//    "jobs": [{"chapter", "file", "seed", "device", "skip_speed", "record"}]}
#define SLURM_LIST "jobs.json"
enum { SLURM_LIST_VERSION = 1 };
