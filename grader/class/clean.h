// Students' names and output may hold any bytes. These functions make them harmless text.
#pragma once

#include <stddef.h>

#include "common/base/text.h"

// A copy that is valid UTF-8 and cannot steer a terminal: any other byte is spelled \xNN, so that
// different names stay different. clean_text keeps newlines and tabs; clean_line does not.
char *clean_text(const char *string);
char *clean_line(const char *string);

// Adds the string with the characters that mean something in HTML escaped.
void clean_add_html(Text *html, const char *string);

// A name that is safe for a file on any system, and differs for different strings.
char *clean_file_name(const char *string);
