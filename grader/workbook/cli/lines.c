#include "grader/workbook/cli/lines.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/engine/grade.h"

StringList lines_split(const char *text) {
    StringList lines = {0};
    if (text_starts_with(text, "\xef\xbb\xbf"))
        text += 3;
    while (*text != '\0') {
        size_t length = strcspn(text, "\n");
        strings_add(&lines, "%.*s", (int)length - (length > 0 && text[length - 1] == '\r'), text);
        text += length + (text[length] == '\n');
    }
    return lines;
}

bool lines_read(const char *path, StringList *lines) {
    *lines = (StringList){0};
    char *text = file_read(path, SOURCE_LIMIT_BYTES, NULL);
    if (text == NULL)
        return false;
    *lines = lines_split(text);
    free(text);
    return true;
}
