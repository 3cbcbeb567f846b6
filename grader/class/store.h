// What a results folder remembers between runs. Every report is made again from this.
//
//   DIR/store/ledger.json       who sent what, and which record is their grade
//   DIR/store/files/SHA256      each file as it was sent
//   DIR/store/records/KEY.json  a verdict (job.h); KEY is a hash of all that it depends on
//
// The ledger:
//   {"version": 1, "seed": 48211, "course": "/path/course.ini",
//    "assignments": {"lab-1": {"chapters": [...], "notes": [...], "worksheet": {...}}},
//    "senders": {"canvas 1001": SENDER}}
// A SENDER is as in intake.h, but its "notes" and "return_as" are keyed by assignment and its
// "held" by chapter. Each of its files also has "arrival", which counts downloads; "record", a
// KEY; and "graded", a copy of itself from when it last had a whole verdict.
#pragma once

#include <jansson.h>

#include "grader/course/course.h"

enum { LEDGER_VERSION = 1 };

typedef struct {
    char *folder; // DIR, as an absolute path.
    char *files_folder;
    json_t *ledger;
    int lock;
} Store;

// Fails if another grader is using the folder. Either way the caller closes the store.
bool store_open(Store *store, const char *folder, bool create, Text *error);
bool store_save(const Store *store, Text *error);
void store_close(Store *store);

// The caller frees these three. The record is NULL if it is missing or damaged.
char *store_file_path(const Store *store, const json_t *file);
char *store_record_path(const Store *store, const char *key);
json_t *store_record(const Store *store, const char *key);

// The course file that the folder was last graded by, if there was one.
bool store_read_course(const Store *store, Course *course, Text *error);

// The course's seed, or the one that was drawn when the folder was made.
uint64_t store_seed(const Store *store, const Course *course);

bool store_has_chapter(const Store *store, const char *chapter);
