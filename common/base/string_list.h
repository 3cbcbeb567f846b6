// A list that owns its strings. `items` ends in NULL, so it can be passed to exec.
#pragma once

#include <stddef.h>

#include "common/base/text.h"

// Starts as {0}.
typedef struct {
    char **items;
    size_t count;
} StringList;

void strings_add(StringList *list, const char *format, ...) PRINTF_LIKE(2);
// Adds each space-separated word of `line`, which may be NULL.
void strings_split(StringList *list, const char *line);
// The index of the first equal string, or -1.
long strings_find(const StringList *list, const char *string);
// Adds a copy of each string of `more`.
void strings_append(StringList *list, const StringList *more);
void strings_free(StringList *list);
