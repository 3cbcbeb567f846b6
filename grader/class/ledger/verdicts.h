// Which verdict a file has. A verdict stands through any change to the engine or to the chapter's
// check, until `grader regrade` replaces it. It is set aside only if the course file asks for
// another device or seed, or gives weight to a speed that was not measured.
#pragma once

#include "grader/class/ledger/store.h"
#include "grader/course/course.h"

// One file, as one assignment grades it.
typedef struct {
    const char *chapter;
    const Exercise *exercise; // NULL if this workbook lacks the chapter.
    Sha256 file;
    uint64_t seed;
    bool is_seed_fixed; // By the course file.
    const char *device;
    const double *weights;
    bool skips_speed;
} Grading;

Grading grading_of(const ResultsStore *store, const Course *course,
                   const LedgerAssignment *assignment, const char *chapter, Sha256 file);
// Where a grading by this engine leaves its record. Empty if the workbook lacks the chapter.
Sha256 grading_record_key(const ResultsStore *store, const Grading *grading);

typedef enum {
    VERDICT_STANDS,
    VERDICT_UNRECORDED, // A complete record is waiting for verdicts_add.
    VERDICT_NEEDED,
    VERDICT_IMPOSSIBLE, // The file itself, or a missing chapter, prevents a complete one.
} VerdictStatus;

typedef struct {
    VerdictStatus status;
    // What is scored. Until a verdict stands, this is one that was set aside, if there is any.
    const Event *event; // NULL if the ledger has none.
    Sha256 record;
    Score score;
} FileVerdict;

// An invalid record is added to `error`.
FileVerdict verdicts_find(const ResultsStore *store, const Grading *grading, Text *error);

// Records that this engine's verdict, in the record `key`, now stands.
void verdicts_add(ResultsStore *store, const Grading *grading, Sha256 key, bool is_regrade);
