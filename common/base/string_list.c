#include "common/base/string_list.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

void strings_add(StringList *list, const char *format, ...) {
    if (list->items == NULL)
        list->items = memory_grow(NULL, 0, sizeof(char *));
    list->items = memory_grow(list->items, list->count + 1, sizeof(char *));
    va_list arguments;
    va_start(arguments, format);
    list->items[list->count++] = text_format_list(format, arguments);
    va_end(arguments);
}

void strings_split(StringList *list, const char *line) {
    while (line != NULL && *(line += strspn(line, " ")) != '\0') {
        int length = strcspn(line, " ");
        strings_add(list, "%.*s", length, line);
        line += length;
    }
}

long strings_find(const StringList *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], string) == 0)
            return (long)i;
    return -1;
}

void strings_append(StringList *list, const StringList *more) {
    for (size_t i = 0; i < more->count; i++)
        strings_add(list, "%s", more->items[i]);
}

void strings_free(StringList *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (StringList){0};
}
