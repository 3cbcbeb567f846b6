#include "grader/class/support/csv.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"

enum { LARGEST_TABLE_BYTES = 16 << 20 };

typedef struct {
    CsvTable table;
    StringList cells;
    bool has_content;
    int rows_seen;
} CsvReader;

static void on_cell(void *bytes, size_t length, void *context) {
    CsvReader *reader = context;
    const char *cell = bytes ? bytes : "";
    while (length > 0 && isspace((unsigned char)cell[length - 1]))
        length--;
    while (length > 0 && isspace((unsigned char)*cell))
        cell++, length--;
    Text text = {0};
    for (size_t i = 0; i < length; i++) // A line break inside a cell is kept as one newline.
        if (cell[i] != '\r' || cell[i + 1] != '\n')
            text_add_bytes(&text, cell + i, 1);
    strings_add(&reader->cells, "%s", text_chars(&text));
    text_free(&text);
    reader->has_content |= length > 0;
}

static void on_row(int ending, void *context) {
    (void)ending;
    CsvReader *reader = context;
    CsvTable *table = &reader->table;
    reader->rows_seen++;
    if (!reader->has_content) {
        strings_free(&reader->cells);
        return;
    }
    table->rows = memory_grow(table->rows, table->count, sizeof *table->rows);
    table->rows[table->count++] = (CsvRow){reader->cells, reader->rows_seen};
    reader->cells = (StringList){0};
    reader->has_content = false;
}

static int is_blank(unsigned char c) {
    return c == ' ';
}

// False if a quotation is never closed.
static bool parse(const char *text, char separator, CsvTable *table) {
    CsvReader reader = {0};
    struct csv_parser parser;
    csv_init(&parser,
             CSV_REPALL_NL); // Not strict: a stray quotation mark inside a cell is just text.
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, is_blank);
    csv_parse(&parser, text, strlen(text), on_cell, on_row, &reader);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool whole = csv_fini(&parser, on_cell, on_row, &reader) == 0;
    csv_free(&parser);
    strings_free(&reader.cells);
    *table = reader.table;
    return whole;
}

// Takes the headings out of the rows, and drops any rows above them.
static bool find_headings(CsvTable *table, CsvHeadingTest *is_headings) {
    for (size_t i = 0; i < table->count; i++) {
        if (!is_headings(&table->rows[i],
                         i + 1 < table->count ? &table->rows[i + 1] : &(CsvRow){0}))
            continue;
        for (size_t above = 0; above < i; above++)
            strings_free(&table->rows[above].cells);
        table->headings = table->rows[i];
        table->count -= i + 1;
        memmove(table->rows, table->rows + i + 1, table->count * sizeof *table->rows);
        return true;
    }
    return false;
}

// The file as UTF-8, or NULL.
static char *decode(const char *path, const char *encoding, Text *error) {
    size_t length;
    char *bytes = file_read(path, LARGEST_TABLE_BYTES, &length);
    if (bytes == NULL) {
        text_add(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    size_t room = 4 * length;
    char *text = memory_new(room + 1, 1), *from = bytes, *to = text;
    iconv_t converter = iconv_open("UTF-8", encoding);
    iconv(converter, &from, &length, &to, &room);
    iconv_close(converter);
    free(bytes);
    if (length == 0 && strlen(text) == (size_t)(to - text))
        return text;
    int line = 1;
    for (const char *c = text; *c != '\0'; c++)
        line += *c == '\n';
    text_add(error,
             "%s:%d: this is not %s text. Save it as \"CSV UTF-8\", or name its encoding under "
             "[course], as in: encoding = windows-1252",
             path, line, encoding);
    free(text);
    return NULL;
}

// Turns CR LF into LF, so that the parser counts each row once.
static void join_line_ends(char *text) {
    char *to = text;
    for (const char *from = text; *from != '\0'; from++)
        if (from[0] != '\r' || from[1] != '\n')
            *to++ = *from;
    *to = '\0';
}

bool csv_table_read(const char *path, const char *encoding, CsvHeadingTest *is_headings,
                    const char *wanted, CsvTable *table, Text *error) {
    *table = (CsvTable){0};
    char *text = decode(path, encoding, error);
    if (text == NULL)
        return false;
    join_line_ends(text);
    const char *start = text_starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
    bool whole = true;
    for (const char *separator = ",;\t|"; *separator != '\0'; separator++) {
        CsvTable tried;
        bool tried_whole = parse(start, *separator, &tried);
        if (find_headings(&tried, is_headings) &&
            tried.headings.cells.count > table->headings.cells.count) {
            csv_table_free(table);
            *table = tried;
            whole = tried_whole;
        } else {
            csv_table_free(&tried);
        }
    }
    free(text);
    if (table->headings.cells.count == 0)
        text_add(error, "%s: found no row of headings. It needs %s.", path, wanted);
    else if (!whole)
        text_add(error, "%s: a quotation mark after row %d is never closed.", path,
                 table->count ? table->rows[table->count - 1].number : table->headings.number);
    return whole && table->headings.cells.count > 0;
}

void csv_table_free(CsvTable *table) {
    strings_free(&table->headings.cells);
    for (size_t i = 0; i < table->count; i++)
        strings_free(&table->rows[i].cells);
    free(table->rows);
    *table = (CsvTable){0};
}

static bool is_named(const char *cell, const char *name, size_t length) {
    size_t matched = 0;
    for (const unsigned char *c = (const unsigned char *)cell; *c != '\0'; c++)
        if (isalnum(*c) && (matched == length || tolower(*c) != name[matched++]))
            return false;
    return matched == length;
}

int csv_row_find(const CsvRow *row, const char *names) {
    while (*names != '\0') {
        size_t length = strcspn(names, "|");
        for (size_t column = 0; column < row->cells.count; column++)
            if (is_named(row->cells.items[column], names, length))
                return column;
        names += length + (names[length] == '|');
    }
    return -1;
}

const char *csv_row_cell(const CsvRow *row, int column) {
    return column >= 0 && (size_t)column < row->cells.count ? row->cells.items[column] : "";
}

void csv_row_write(FILE *file, StringList *cells) {
    csv_row_write_trusting(file, cells, SIZE_MAX);
}

void csv_row_write_trusting(FILE *file, StringList *cells, size_t trusted_column) {
    for (size_t i = 0; i < cells->count; i++) {
        const char *cell = cells->items[i];
        char first = cell[strspn(cell, " \t\n")];
        bool is_formula = first != '\0' && strchr("=+-@", first) && strcmp(cell, "-") != 0;
        char *safe = text_format("%s%s", is_formula && i != trusted_column ? "'" : "", cell);
        if (strpbrk(safe, ",;\t\"\r\n"))
            csv_fwrite(file, safe, strlen(safe));
        else
            fputs(safe, file);
        fputc(i + 1 < cells->count ? ',' : '\n', file);
        free(safe);
    }
    strings_free(cells);
}
