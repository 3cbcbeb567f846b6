#include "grader/class/worksheet.h"

#include <ctype.h>
#include <string.h>

#include "grader/class/json.h"
#include "grader/class/table.h"
#include "grader/course/date.h"
#include "grader/course/number.h"

typedef struct {
    int grade, maximum, submitted;
} Columns;

// The number in "Participant 123", or NULL.
static const char *participant_id(const char *cell) {
    const char *id = cell + strlen(cell);
    while (id > cell && isdigit((unsigned char)id[-1]))
        id--;
    return *id != '\0' && id > cell && strcspn(cell, "0123456789,;\t") == (size_t)(id - cell)
               ? id
               : NULL;
}

static int identifier_column(const Row *headings) {
    int named = row_find(headings, "identifier"), first = 0;
    while ((size_t)first < headings->cells.count && *row_cell(headings, first) == '\0')
        first++;
    return named >= 0 ? named : first;
}

static bool is_headings(const Row *row, const Row *below) {
    int column = identifier_column(row);
    return row->cells.count >= 4 && !participant_id(row_cell(row, column)) &&
           participant_id(row_cell(below, column));
}

static bool holds_maximum(const Table *table, int column) {
    double first = 0, each;
    number_read(row_cell(&table->rows[0], column), &first);
    for (size_t i = 0; i < table->count; i++)
        if (!number_read(row_cell(&table->rows[i], column), &each) || each != first)
            return false;
    return first > 0;
}

// English headings are taken at their word. In another language we go by Moodle's order: Grade,
// Maximum grade, Grade can be changed, Last modified (submission).
static Columns find_columns(const Table *table) {
    const Row *top = &table->headings;
    Columns named = {row_find(top, "grade"), row_find(top, "maximumgrade"),
                     row_find(top, "lastmodifiedsubmission")};
    if (named.maximum >= 0 || named.submitted >= 0)
        return named;
    for (int column = top->cells.count - 1; column > 1; column--)
        if (holds_maximum(table, column))
            return (Columns){column - 1, column, column + 2};
    return (Columns){-1, -1, -1};
}

// Only the columns that have headings, so that stray empty ones do not go back to Moodle.
static json_t *cells_of(const Table *table, const Row *row) {
    json_t *cells = json_array();
    for (size_t i = 0; i < table->headings.cells.count; i++)
        if (*row_cell(&table->headings, i) != '\0')
            json_array_append_new(cells, value_text(row_cell(row, i)));
    return cells;
}

// Where a column is among those that cells_of() keeps. One that is missing lies past the end.
static int kept_column(const Table *table, int column) {
    int kept = 0;
    for (int i = 0; i < column; i++)
        kept += *row_cell(&table->headings, i) != '\0';
    return column < 0 ? (int)table->headings.cells.count : kept;
}

static const char *fault_of(const Row *row, const char *id, int maximum_column,
                            const json_t *rows) {
    double maximum;
    if (id == NULL)
        return "does not start with \"Participant\" and a number";
    if (json_object_get(rows, id) != NULL)
        return "repeats an earlier row's participant";
    if (!number_read(row_cell(row, maximum_column), &maximum) || maximum == 0)
        return "has no plain number as its maximum grade";
    return NULL;
}

static json_t *keep(const char *path, const Table *table, Columns columns, Text *error) {
    json_t *worksheet = json_pack(
        "{so s{} si si si}", "headings", cells_of(table, &table->headings), "rows", "grade_column",
        kept_column(table, columns.grade), "maximum_column", kept_column(table, columns.maximum),
        "submitted_column", kept_column(table, columns.submitted));
    json_t *rows = field_object(worksheet, "rows");
    for (const Row *row = table->rows; row < table->rows + table->count; row++) {
        const char *id = participant_id(row_cell(row, identifier_column(&table->headings)));
        const char *fault = fault_of(row, id, columns.maximum, rows);
        if (fault != NULL) {
            text_add(error, "%s: row %d %s.", path, row->number, fault);
            json_decref(worksheet);
            return NULL;
        }
        json_object_set_new(rows, id, cells_of(table, row));
    }
    return worksheet;
}

json_t *worksheet_read(const char *path, const char *encoding, Text *error) {
    Table table;
    json_t *worksheet = NULL;
    if (table_read(path, encoding, is_headings,
                   "those of Moodle's grading worksheet, right above rows that start with "
                   "\"Participant\" and a number",
                   &table, error)) {
        Columns columns = find_columns(&table);
        if (columns.grade >= 0 && columns.maximum >= 0)
            worksheet = keep(path, &table, columns, error);
        else
            text_add(error,
                     "%s: found no Grade and Maximum grade columns. Set the assignment's grade "
                     "type to Point, and download the worksheet again.",
                     path);
    }
    table_free(&table);
    return worksheet;
}

static const char *cell_at(const json_t *row, size_t column) {
    const char *cell = json_string_value(json_array_get(row, column));
    return cell ? cell : "";
}

void worksheet_describe(const json_t *worksheet, json_t *sender) {
    const json_t *row =
        json_object_get(json_object_get(worksheet, "rows"), field_text(sender, "id"));
    if (row == NULL || strcmp(field_text(sender, "layout"), "moodle") != 0)
        return;
    for (size_t i = 0; i < json_array_size(row) && !*field_text(sender, "email"); i++)
        if (strchr(cell_at(row, i), '@') && !strchr(cell_at(row, i), ' '))
            field_set_text(sender, "email", cell_at(row, i));
    const char *chapter,
        *written = cell_at(row, (size_t)field_number(worksheet, "submitted_column"));
    time_t when;
    json_t *file;
    json_object_foreach(json_object_get(sender, "files"), chapter, file) {
        if (date_read(written, &when))
            json_object_set_new(file, "submitted_at", json_integer(when));
        else if (strlen(written) > 1)
            field_set_text(file, "unread_time", written);
    }
}

double worksheet_maximum(const json_t *worksheet, const json_t *row) {
    double maximum = 0;
    number_read(cell_at(row, (size_t)field_number(worksheet, "maximum_column")), &maximum);
    return maximum;
}
