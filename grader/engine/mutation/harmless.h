// The mutants of a chapter that survive and do no harm: tests/mistakes/NAME/harmless.txt.
//
//     # A comment.
//     mutant: walk.comparison.5c1e       Starts a record.
//     - if (a < b)                       Rows that start with -, + or a space are for the reader.
//     + if (a <= b)
//     reason: a never equals b.          Applies to every mutant since the last reason.
#pragma once

#include "grader/engine/core/catalogue.h"

typedef struct {
    char *mutant;
    char *reason; // Its first row.
    int line;
} HarmlessRecord;

typedef struct {
    HarmlessRecord *items;
    size_t count;
} HarmlessRecords;

// The caller frees it.
char *harmless_path(const ChapterFiles *chapter);

// On failure `error` names the line. Either way the caller frees the records.
bool harmless_parse(const char *text, HarmlessRecords *records, Text *error);
// The same for a chapter's file. With no file there are no records.
bool harmless_read(const ChapterFiles *chapter, HarmlessRecords *records, Text *error);

// NULL if the mutant has no record.
const HarmlessRecord *harmless_find(const HarmlessRecords *records, const char *mutant);

void harmless_free(HarmlessRecords *records);
