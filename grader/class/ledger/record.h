// A record is the stored form of a verdict, with all that is needed to repeat the grading.
// It names no student, so identical files share one. Its criteria hold unweighted points: a
// course's weights and penalties are applied later, so changing them needs no new grading.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/sha256.h"
#include "grader/engine/score/verdict.h"

typedef struct {
    char *kind;
    Criterion criterion;
    bool is_fault;
    int line;
    char *text;
    char *advice;
} RecordFinding;

// Every string is escaped as by escape_text.
typedef struct VerdictRecord {
    char *workbook; // Its version.
    char *chapter;
    Sha256 sha256; // Of the file. Empty if the file could not be read.
    uint64_t seed;
    char *device; // As for --device.
    char *machine;
    char *compiler; // "" if nothing was compiled.
    char *graded_at;
    char *ran_on;  // "2 cores", "simulated h100". NULL if the engine gave no verdict.
    char *sandbox; // The level of isolation, or NULL likewise.
    Cause cause;   // Why something was not graded.
    char *why;     // The same in words, or NULL.
    bool not_started;
    CriterionResult criteria[CRITERIA];
    RecordFinding *findings;
    size_t finding_count;
    Timing timing;
    char *report_body;              // The student's report, without its last line, the score.
    struct VerdictRecord *replaced; // The record that `grader regrade --keep` replaced, or NULL.
} VerdictRecord;

// Copies the verdict's results into a record whose results are still empty.
void record_set_verdict(VerdictRecord *record, const Verdict *verdict);
// Makes it the record of a grading that gave no verdict.
void record_set_failure(VerdictRecord *record, Cause cause, const char *why);
void record_free(VerdictRecord *record);

// `weights` is as for score_weigh.
bool record_is_complete(const VerdictRecord *record, const double *weights);
// Whether grading the file again could complete it, because the file itself is not the cause.
bool record_needs_retry(const VerdictRecord *record, const double *weights);
// The whole report, ending with the score under these weights. The caller frees it.
char *record_report(const VerdictRecord *record, const double *weights);
