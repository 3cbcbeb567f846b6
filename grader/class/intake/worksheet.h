// Moodle's grading worksheet. Its headings are in the instructor's language, so a column that has
// no English heading is recognised by its contents.
#pragma once

#include <time.h>

#include "common/base/string_list.h"
#include "grader/class/support/string_map.h"

typedef struct {
    char *participant; // The number in "Participant 123".
    StringList cells;
} WorksheetRow;

// Starts as {0}, which means that there is no worksheet. Columns without a heading are left out.
typedef struct {
    StringList headings;
    WorksheetRow *rows;
    size_t row_count;
    StringMap index_by_participant;
    // A column that the worksheet lacks has an index past the last one.
    size_t grade_column, maximum_column, submitted_column;
} Worksheet;

// On failure `error` says why. Either way the caller frees the worksheet.
bool worksheet_read(const char *path, const char *encoding, Worksheet *worksheet, Text *error);
void worksheet_free(Worksheet *worksheet);

bool worksheet_exists(const Worksheet *worksheet);
// The worksheet takes ownership of the cells.
void worksheet_add_row(Worksheet *worksheet, const char *participant, StringList cells);
// NULL if the participant has no row.
const WorksheetRow *worksheet_find_row(const Worksheet *worksheet, const char *participant);

// "" if the row has no such column.
const char *worksheet_cell(const WorksheetRow *row, size_t column);
// The latest time of submission in it, or 0.
time_t worksheet_latest_time(const Worksheet *worksheet);

// What the assignment is marked out of.
double worksheet_maximum(const Worksheet *worksheet, const WorksheetRow *row);
