// Printing for a person: colour where it is wanted, and control characters replaced.
#pragma once

#include "common/base/text.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW
} TextStyle;

// Like printf. Control characters other than newline and tab come out as '?'.
void screen_print(TextStyle style, const char *format, ...) PRINTF_LIKE(2);

// Says on standard error why a command cannot go on, and returns EXIT_ERROR.
int screen_error(const char *format, ...) PRINTF_LIKE(1);

// The terminal's width, or 0 if output goes elsewhere.
int screen_columns(void);

// The path as it is best typed from the working folder: a part of `path` itself.
const char *screen_path(const char *path);
