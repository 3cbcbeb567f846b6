// The two files in a results folder that the instructor edits: overrides.csv and marks.csv.
// The grader creates each with its headings alone, and never writes it again.
#pragma once

#include "grader/class/support/csv.h"

typedef enum { DECISIONS_OVERRIDES, DECISIONS_MARKS, DECISION_FILES } DecisionFileKind;

extern const char *const decision_file_names[DECISION_FILES];

// A cell that the file lacks is "".
typedef struct {
    int row; // As a spreadsheet numbers it.
    const char *student;
    const char *subject; // A chapter, an assignment or a hand-marked item.
    const char *points, *reason;
    const char *days, *file; // In overrides.csv.
    const char *kind;        // In marks.csv.
    char *text;              // The whole row in words. It changes if any cell does.
} Decision;

typedef struct {
    char *path;
    Decision *rows;
    size_t count;
    CsvTable table; // Holds the cells.
} DecisionFile;

// On failure `error` says why. Either way the caller frees the result.
bool decision_file_read(DecisionFile *file, DecisionFileKind kind, const char *folder,
                        const char *encoding, Text *error);
void decision_file_free(DecisionFile *file);

// Creates each of the two that the folder lacks.
void decision_files_create(const char *folder);
