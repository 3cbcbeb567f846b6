// CSV files as spreadsheets save them: commas, semicolons or tabs, empty rows, a title above the
// headings, a byte-order mark.
#pragma once

#include <stdio.h>

#include "common/base/string_list.h"

typedef struct {
    StringList cells;
    int number; // As a spreadsheet numbers its rows.
} CsvRow;

typedef struct {
    CsvRow headings;
    CsvRow *rows; // Those below the headings that are not empty.
    size_t count;
} CsvTable;

// Says whether a row is the headings, given the row below it (which may have no cells).
typedef bool CsvHeadingTest(const CsvRow *row, const CsvRow *below);

// `encoding` is a name that iconv knows. `wanted` describes the headings, for the error.
bool csv_table_read(const char *path, const char *encoding, CsvHeadingTest *is_headings,
                    const char *wanted, CsvTable *table, Text *error);
void csv_table_free(CsvTable *table);

// Finds a column under the first of `names` ("id|studentid") that the row has, or returns -1.
// Letter case, spaces and punctuation in the row do not count.
int csv_row_find(const CsvRow *row, const char *names);
// "" where the row has no such column.
const char *csv_row_cell(const CsvRow *row, int column);

// Writes one row and frees it. A cell that a spreadsheet would run as a formula gains a ' in front.
void csv_row_write(FILE *file, StringList *cells);
// The same, but the cell in one column holds trusted text, and gains nothing.
void csv_row_write_trusting(FILE *file, StringList *cells, size_t trusted_column);
