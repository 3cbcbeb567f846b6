// Students' names and output may hold any bytes. These functions escape them.
#pragma once

#include "common/base/text.h"

// A copy that is valid UTF-8 with no control characters: any other byte is written as \xNN, so that
// different names stay different. escape_text keeps newlines and tabs; escape_line does not.
char *escape_text(const char *string);
char *escape_line(const char *string);

// Adds the string with the characters that mean something in HTML escaped.
void escape_html(Text *html, const char *string);

// A name that is safe for a file on any system, and differs for different strings.
char *escape_file_name(const char *string);
