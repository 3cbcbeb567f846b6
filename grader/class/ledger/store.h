// What a results folder keeps between runs. Every report is generated from it.
//
//   DIR/store/ledger.json       every event (ledger.h)
//   DIR/store/ledger-1.json     the ledger as release 1.0.0 left it, if it was converted
//   DIR/store/files/SHA256      each file as it was sent
//   DIR/store/records/KEY.json  a verdict (record.h); KEY is a hash of all that it depends on
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "common/base/sha256.h"
#include "grader/class/intake/submission.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/record.h"
#include "grader/class/support/exercises.h"
#include "grader/course/course.h"

typedef struct {
    const ExerciseList *exercises; // Of the workbook that grades the folder.
    ExerciseList with_private;     // What `exercises` points to if the course has a private folder.
    char *folder;                  // DIR, as an absolute path.
    char *files_folder;
    char engine[16]; // Identifies the programs that grade.
    Ledger ledger;
    bool is_converted; // The ledger on the disk is of version 1.
    FILE *lock;
} ResultsStore;

// Fails if another grader is using the folder. Either way the caller closes the store.
bool store_open(ResultsStore *store, const ExerciseList *exercises, const char *folder, bool create,
                Text *error);
bool store_save(ResultsStore *store, Text *error);
// A store that is {0} may be closed too.
void store_close(ResultsStore *store);

// The caller frees both paths.
char *store_file_path(const ResultsStore *store, const Sha256 *hash);
char *store_record_path(const ResultsStore *store, const char *key);
// As record_load.
bool store_load_record(const ResultsStore *store, const Sha256 *key, VerdictRecord *record,
                       Text *error);

// The chapter with exactly this name, or NULL.
const Exercise *store_find_exercise(const ResultsStore *store, const char *chapter);

// Reads the course file at `path`, and adds its private chapters to the store's exercises. The
// folder remembers the file, so that forgetting --course cannot change a grade: with a NULL path,
// this reads the one that was last named, or gives the default rules.
bool store_read_course(ResultsStore *store, const char *path, Course *course, Text *error);
