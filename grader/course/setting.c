#include "grader/course/setting.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static size_t kind_length(const IniSetting *setting) {
    return strcspn(setting->section, " \t:");
}

bool setting_is_in(const IniSetting *setting, const char *kind) {
    return kind_length(setting) == strlen(kind) &&
           strncasecmp(setting->section, kind, strlen(kind)) == 0;
}

char *setting_section_name(const IniSetting *setting) {
    return setting_unquote(setting->section + kind_length(setting));
}

bool setting_key_is(const char *key, const char *wanted) {
    for (; *key != '\0' && *wanted != '\0'; key++, wanted++)
        if ((strchr("_-", *key) ? ' ' : tolower((unsigned char)*key)) != *wanted)
            return false;
    return *key == *wanted;
}

char *setting_unquote(const char *value) {
    value += strspn(value, " \t:\"'");
    int length = (int)strlen(value);
    while (length > 0 && strchr(" \t\"'", value[length - 1]))
        length--;
    return text_format("%.*s", length, value);
}

bool setting_read_number(const char *value, double most, double *number, Text *problem) {
    char *digits = text_copy(value), *comma = strchr(digits, ','), *end;
    if (comma != NULL)
        *comma = '.';
    *number = strtod(digits, &end);
    char next = end[strspn(end, " \t")];
    bool valid = end != digits && (next == '\0' || next == '%') && *number >= 0 && *number <= most;
    free(digits);
    if (!valid)
        text_add(problem, "expected a number from 0 to %g, got \"%s\".", most, value);
    return valid;
}
