// CSV files as spreadsheets save them: commas, semicolons or tabs, empty rows, a title above the
// headings, a byte-order mark.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "common/base/command.h"
#include "common/base/text.h"

typedef struct {
    StringList cells;
    int number; // As a spreadsheet numbers its rows.
} Row;

typedef struct {
    Row headings;
    Row *rows; // Those below the headings that are not empty.
    size_t count;
} Table;

// Says whether a row is the headings, given the row below it (which may have no cells).
typedef bool HeadingTest(const Row *row, const Row *below);

// `encoding` is a name that iconv knows. `wanted` describes the headings, for the error.
bool table_read(const char *path, const char *encoding, HeadingTest *is_headings,
                const char *wanted, Table *table, Text *error);
void table_free(Table *table);

// Finds a column under the first of `names` ("id|studentid") that the row has, or returns -1.
// Letter case, spaces and punctuation in the row do not count.
int row_find(const Row *row, const char *names);
// "" where the row has no such column.
const char *row_cell(const Row *row, int column);

// Writes one row and frees it. A cell that a spreadsheet would run as a formula gains a ' in front.
void row_write(FILE *file, StringList *cells);
