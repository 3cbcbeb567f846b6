// A record as JSON, version 1. book/appendix-instructor.md lists its fields.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "grader/class/ledger/record.h"
#include "grader/class/support/notes.h"

// Returns false, and leaves the record empty, if it cannot be used.
// A file that is missing or is not JSON (a crash can leave one cut short) holds no verdict, and is
// not an error. A missing or mistyped field is: it is added to `error`, unless that is NULL or
// already holds an error.
bool record_load(const char *path, VerdictRecord *record, Text *error);

// Replaces the file in one step. On failure the cause is in errno.
bool record_save(const VerdictRecord *record, const char *path);

// With `weights`, the points and the report's score are a course's. With NULL they are unweighted.
json_t *record_to_json(const VerdictRecord *record, const double *weights);

// What `grader check --json` prints.
void record_print(const VerdictRecord *record, const double *weights, const NoteList *flags,
                  FILE *file);
