// The ledger as JSON, version 1. A field marked ? may be absent.
//
//   {"version": 1, "seed": 48211, "course"?: PATH, "arrivals"?: 3, "published"?: {FILE: true},
//    "assignments": {NAME: {"chapters": [...], "notes": [NOTE], "download": SHA256,
//                           "worksheet"?: {"headings": [...], "rows": {PARTICIPANT: [...]},
//                                          "grade_column", "maximum_column", "submitted_column"}}},
//    "senders": {"canvas 1001": {"layout", "id", "name", "email"?, "sid"?, "has_namesake"?,
//                                "notes": {ASSIGNMENT: [NOTE]}, "return_as": {ASSIGNMENT: PREFIX},
//                                "held"?: {CHAPTER: REASON}, "files"?: {CHAPTER: WORK}}}}
//
//   NOTE     {"kind", "text"}
//   VERSION  {"sha256", "path", "submitted_at", "late", "team"?, "unread_time"?, "record"?: KEY}
//   WORK     a VERSION that also has "is_work", "notes": [NOTE], "arrival" and "graded"?: VERSION
#pragma once

#include <stdio.h>

#include "grader/class/ledger/ledger.h"

// On failure `error` names the file and the field. Either way the caller frees the ledger.
bool ledger_load(const char *path, Ledger *ledger, Text *error);

// A failure shows in ferror().
void ledger_print(const Ledger *ledger, FILE *file);
