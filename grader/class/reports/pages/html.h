// Pages that need no other file. Text can only reach a page escaped.
#pragma once

#include "common/base/text.h"

// Like text_add, but each %s is escaped. The format itself is trusted markup. It may hold %s, %d,
// %zu, %g and %.Nf, and %% for a percent sign.
void html_add(Text *html, const char *format, ...) PRINTF_LIKE(2);

// The cells of a table that page.js can sort.
void html_add_heading(Text *html, const char *name, bool is_number);
void html_add_number(Text *html, double number);

void html_start(Text *html, const char *title);
// Only the class report has a script, which is page.js.
void html_finish(Text *html, bool has_script);
