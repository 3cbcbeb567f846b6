#include "grader/engine/core/skeleton.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/base/file.h"

static const char *after_byte_order_mark(const char *text) {
    return text_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

bool source_is_skeleton(const char *source, const char *skeleton) {
    const char *a = after_byte_order_mark(source), *b = after_byte_order_mark(skeleton);
    for (;; a++, b++) {
        while (isspace((unsigned char)*a))
            a++;
        while (isspace((unsigned char)*b))
            b++;
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

bool chapter_is_untouched(const ChapterFiles *chapter) {
    char *source = file_read(chapter->file, SOURCE_LIMIT_BYTES, NULL);
    char *skeleton = file_read(chapter->skeleton, SOURCE_LIMIT_BYTES, NULL);
    bool same = source != NULL && skeleton != NULL && source_is_skeleton(source, skeleton);
    free(skeleton);
    free(source);
    return same;
}
