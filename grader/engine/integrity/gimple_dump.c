#include "grader/engine/integrity/gimple_dump.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

static const char *next_row(const char *row) {
    const char *end = strchrnul(row, '\n');
    return *end == '\0' ? end : end + 1;
}

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$';
}

// Returns the closing quote, or the end of the row.
static const char *skip_string(const char *quote) {
    const char *at = quote + 1;
    while (*at != '\0' && *at != '\n' && *at != '"')
        at += at[0] == '\\' && at[1] != '\0' && at[1] != '\n' ? 2 : 1;
    return at;
}

// Finds a whole name in one row, outside string literals. Returns its end, or NULL.
static const char *find_name(const char *row, const char *name) {
    for (const char *at = row; *at != '\0' && *at != '\n';) {
        const char *end = at;
        while (is_name_character(*end))
            end++;
        if (end > at && (size_t)(end - at) == strlen(name) && text_starts_with(at, name))
            return end;
        if (*at == '"') {
            end = skip_string(at);
            end += *end == '"';
        }
        at = end > at ? end : at + 1;
    }
    return NULL;
}

// A function's heading has no position, so this takes the first one from the row onwards.
static GimpleMatch match_at(GimpleDump dump, const char *row) {
    while (*row != '\0' && row[strspn(row, " ")] != '[')
        row = next_row(row);
    row += strspn(row, " [");
    size_t length = strlen(dump.file_name);
    bool in_file = text_starts_with(row, dump.file_name) && row[length] == ':';
    long line = in_file ? strtol(row + length + 1, NULL, 10) : 0;
    return (GimpleMatch){true, line > 0 && line < 1 << 24 ? (int)line : 0};
}

GimpleMatch gimple_find_symbol(GimpleDump dump, const char *symbol) {
    for (const char *at = dump.text; *symbol != '\0' && (at = strstr(at, symbol)) != NULL;
         at = next_row(at)) {
        while (at > dump.text && at[-1] != '\n')
            at--;
        if (find_name(at, symbol) != NULL)
            return match_at(dump, at);
    }
    return (GimpleMatch){0};
}

GimpleMatch gimple_find_uninstrumented(GimpleDump dump, const char **attribute) {
    // gcc rewrites no_sanitize_thread and its relatives as no_sanitize.
    static const char *const attributes[] = {"no_sanitize_coverage", "naked", "no_sanitize"};
    for (const char *row = dump.text; *row != '\0'; row = next_row(row)) {
        for (size_t i = 0; i < COUNT_OF(attributes) && text_starts_with(row, "__attribute__");
             i++) {
            *attribute = attributes[i];
            if (find_name(row, attributes[i]) != NULL)
                return match_at(dump, row);
        }
    }
    return (GimpleMatch){0};
}

// `text` is the rest of a statement such as `__asm__ __volatile__("pause" : : : "memory");`.
static bool is_harmless_assembly(const char *text) {
    static const char *const templates[] = {"",       "nop",    "pause",  "yield", "rdtsc",
                                            "rdtscp", "lfence", "mfence", "sfence"};
    text += strcspn(text, "(\n");
    for (size_t i = 0; i < COUNT_OF(templates) && text_starts_with(text, "(\""); i++) {
        const char *rest = text + strlen("(\"");
        if (!text_starts_with(rest, templates[i]))
            continue;
        rest += strlen(templates[i]);
        if (text_starts_with(rest, "\");") || text_starts_with(rest, "\" :"))
            return true;
    }
    return false;
}

GimpleMatch gimple_find_assembly(GimpleDump dump) {
    for (const char *row = dump.text; *row != '\0'; row = next_row(row)) {
        const char *rest = find_name(row, "__asm__");
        if (rest != NULL && !is_harmless_assembly(rest))
            return match_at(dump, row);
    }
    return (GimpleMatch){0};
}

void gimple_count_directives(GimpleDump dump, Counts *counts) {
    for (const char *row = dump.text; *row != '\0'; row = next_row(row)) {
        const char *statement = row + strcspn(row, "]\n");
        if (!text_starts_with(statement, "] #pragma omp parallel"))
            continue;
        int line = match_at(dump, row).line;
        const char *clause = find_name(statement, "default");
        char *name = text_format("default(none).%d", line);
        if (line > 0)
            counts_add(counts, name, clause != NULL && text_starts_with(clause, "(none)"), 0);
        free(name);
    }
}
