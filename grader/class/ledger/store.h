// What a results folder keeps between runs. Every report is generated from it.
//
//   DIR/store/ledger.json       who sent what (ledger.h)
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
    Ledger ledger;
    FILE *lock;
} ResultsStore;

// Fails if another grader is using the folder. Either way the caller closes the store.
bool store_open(ResultsStore *store, const ExerciseList *exercises, const char *folder, bool create,
                Text *error);
bool store_save(const ResultsStore *store, Text *error);
// A store that is {0} may be closed too.
void store_close(ResultsStore *store);

// The caller frees both paths.
char *store_file_path(const ResultsStore *store, const SubmittedFile *file);
char *store_record_path(const ResultsStore *store, const char *key);
// As record_load.
bool store_load_record(const ResultsStore *store, const Sha256 *key, VerdictRecord *record,
                       Text *error);

// Reads the course file that the folder was last graded by, or gives the default rules.
bool store_read_course(ResultsStore *store, Course *course, Text *error);
// Adds the course's private chapters to the store's exercises. store_read_course calls it.
void store_add_private_chapters(ResultsStore *store, const Course *course);

// The course's seed, or the one that was drawn when the folder was made.
uint64_t store_seed(const ResultsStore *store, const Course *course);
