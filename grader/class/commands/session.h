// What the commands that work on a results folder share: opening it, grading and publishing.
// Each function that returns a bool adds the cause of a failure to the session's error.
#pragma once

#include "grader/class/commands/options.h"
#include "grader/class/ledger/store.h"
#include "grader/class/schedule/pending_jobs.h"
#include "grader/class/schedule/worker_pool.h"

// Starts as {0}.
typedef struct {
    CommandOptions options;
    const char *source; // The download, or NULL to go on from the stored results alone.
    WorkerPool pool;
    ResultsStore store;
    Course course;
    bool is_incomplete; // Something was not graded.
    Text error;
} Session;

// Applies --jobs, --slurm and --no-sandbox. `run` grades each file.
bool session_prepare_grading(Session *session, JobFunction *run, const ExerciseList *exercises);

// Opens the folder that --out names, reads its course file, and records what has changed there.
bool session_open(Session *session, const ExerciseList *exercises);

// The assignment in the gradebook with this name, in any letter case, or NULL.
const LedgerAssignment *session_find_assignment(Session *session, const char *name);

// Whether students' code can be run without access to the results.
bool session_check_sandbox(Session *session);
bool session_run_jobs(Session *session, const PendingJobs *pending);

// Writes the reports, saves the ledger and prints what has changed.
bool session_publish(Session *session);

// Prints any error, frees the session and returns the exit code.
int session_close(Session *session);
