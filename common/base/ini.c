#include "common/base/ini.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

// Ends the line that starts at `*rest`, moves `*rest` to the next one, and returns the line.
static char *cut_line(char **rest) {
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

// Returns the closing quotation mark of a value that is quoted, or else `separator` itself.
static char *skip_quoted_value(char *separator) {
    char *value = separator + 1 + strspn(separator + 1, " \t");
    char *closing = *value == '"' ? strchr(value + 1, '"') : NULL;
    return closing != NULL ? closing : separator;
}

// Ends the line before its comment, and returns the comment.
static const char *cut_comment(char *line) {
    const char *separator = strpbrk(line, "=:");
    for (char *at = line; *at != '\0'; at++) {
        bool is_mark = *at == ';' || (*at == '#' && !isdigit((unsigned char)at[1]));
        if (is_mark && at > line && isspace((unsigned char)at[-1])) {
            at[-1] = '\0';
            return at;
        }
        if (at == separator)
            at = skip_quoted_value(at);
    }
    return "";
}

static char *trim(char *string) {
    while (isspace((unsigned char)*string))
        string++;
    for (char *end = string + strlen(string); end > string && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return string;
}

static void add_setting(Ini *ini, const char *section, char *line, int number) {
    const char *comment = cut_comment(line);
    char *separator = strpbrk(line, "=:");
    if (separator != NULL)
        *separator = '\0';
    ini->settings = memory_grow(ini->settings, ini->count, sizeof *ini->settings);
    ini->settings[ini->count++] =
        (IniSetting){.section = section,
                     .key = trim(line),
                     .value = separator != NULL ? trim(separator + 1) : NULL,
                     .comment = comment,
                     .line = number};
}

Ini ini_parse(const char *text) {
    Ini ini = {.storage = text_copy(text_starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text)};
    const char *section = "";
    char *rest = ini.storage;
    for (int number = 1; *rest != '\0'; number++) {
        char *line = trim(cut_line(&rest));
        if (*line == '[') {
            cut_comment(line);
            line[strcspn(line, "]")] = '\0';
            section = trim(line + 1);
        } else if (*line != '\0' && *line != ';' && *line != '#') {
            add_setting(&ini, section, line, number);
        }
    }
    return ini;
}

void ini_free(Ini *ini) {
    free(ini->settings);
    free(ini->storage);
    *ini = (Ini){0};
}
