// A job is one file to be graded for one chapter. Its result is a record.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "grader/class/ledger/record.h"
#include "grader/engine/score/verdict.h"
#include "grader/sandbox/sandbox.h"

typedef struct {
    const char *chapter;        // Its folder's name.
    const char *private_folder; // The course's, or NULL.
    const char *file;           // May have any name.
    uint64_t seed;
    const char *device; // As for --device.
    bool skip_speed;    // The other criteria then share the chapter's points.
    bool shows_private; // As in GradeOptions. Such a record must not be stored.
    const char *record_path;
} Job;

// How jobs are run on this machine.
typedef struct {
    const char *root;      // The workbook's.
    bool allow_no_sandbox; // --no-sandbox: go on even where there is no isolation at all.
    // One that is open already, which saves the trial of a new one. May be NULL.
    const Sandbox *sandbox;
    // Called before the first timed run, and returns when no other job is running. May be NULL.
    void (*await_quiet)(void *argument);
    void *argument;
} JobContext;

// Grades a job and saves its record. Returns false, with the cause in errno, if it cannot save it.
typedef bool JobFunction(const Job *job, const JobContext *context);

// The JobFunction that uses the engine: job_grade, then job_save.
bool job_run(const Job *job, const JobContext *context);

// The caller frees each of these three records.
// Grades the file in the sandbox.
VerdictRecord job_grade(const Job *job, const JobContext *context);
// For a job that ended without a verdict.
VerdictRecord job_failure(const Job *job, Cause cause, const char *why);
// Describes the job and this machine, and has no results yet.
VerdictRecord job_new_record(const Job *job);

// Writes the record to record_path, and frees it. If the machine or the grader failed, and the
// record that is already there graded more, that one is kept and only its `why` changes.
bool job_save(const Job *job, VerdictRecord record);
