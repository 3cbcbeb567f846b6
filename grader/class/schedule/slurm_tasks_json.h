// The list of jobs that the tasks of a Slurm array divide among themselves, as JSON, version 1:
//   {"version": 1, "tasks": 3, "allow_no_sandbox": false,
//    "jobs": [{"chapter", "file", "seed", "device", "skip_speed", "record"}]}
#pragma once

#include "grader/class/schedule/job.h"

// Its name in the folder where the tasks start.
#define SLURM_TASKS_FILE "jobs.json"

// It owns its jobs' strings.
typedef struct {
    size_t task_count;
    bool allow_no_sandbox;
    Job *jobs;
    size_t job_count;
} SlurmTasks;

// Adds a copy of the job.
void slurm_tasks_add(SlurmTasks *tasks, const Job *job);
void slurm_tasks_free(SlurmTasks *tasks);

// On failure the cause is in errno.
bool slurm_tasks_save(const SlurmTasks *tasks, const char *path);
// On failure `error` says why. Either way the caller frees the list.
bool slurm_tasks_load(const char *path, SlurmTasks *tasks, Text *error);
