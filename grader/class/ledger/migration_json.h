// Converts the results folder of release 1.0.0 into events. Its ledger, version 1, held only each
// submitter's latest file and the latest one with a verdict. A field marked ? may be absent.
//
//   {"version": 1, "seed": 48211, "course"?: PATH, "arrivals"?: 3, "published"?: {FILE: true},
//    "assignments": {NAME: {"chapters": [...], "notes": [NOTE], "download": SHA256, "worksheet"?}},
//    "senders": {"canvas 1001": {"layout", "id", "name", "email"?, "sid"?, "has_namesake"?,
//                                "notes": {ASSIGNMENT: [NOTE]}, "return_as": {ASSIGNMENT: PREFIX},
//                                "held"?: {CHAPTER: REASON}, "files"?: {CHAPTER: WORK}}}}
//
//   VERSION  {"sha256", "path", "submitted_at", "late", "team"?, "unread_time"?, "record"?: KEY}
//   WORK     a VERSION that also has "is_work", "notes": [NOTE], "arrival" and "graded"?: VERSION
#pragma once

#include "grader/class/ledger/ledger.h"
#include "grader/class/support/json_field.h"

// What reading the old ledger leaves for migration_finish. Starts as {0}.
typedef struct {
    bool is_needed;
    StringList records; // The keys that the old ledger used. A later one takes priority.
} Migration;

// Whether the event was converted from the old folder.
bool migration_made(const Event *event);

void migration_read_ledger(const JsonField *root, Ledger *ledger, Migration *migration);

// Adds the verdicts in the results folder, and the grades that it last published, so that any
// difference is reported. `root` is the workbook. An invalid record is added to `error`.
bool migration_finish(const Migration *migration, const char *folder, const char *root,
                      Ledger *ledger, Text *error);
