// Pages that need no other file. Text can only reach a page escaped.
#pragma once

#include "common/base/text.h"

// Like text_add, but each %s is escaped. The format itself is trusted markup. It may hold %s, %d,
// %zu, %g and %.Nf, and %% for a percent sign.
void html_add(Text *html, const char *format, ...) PRINTF_LIKE(2);

void html_start(Text *html, const char *title);
// `sorts_tables` adds the script that sorts and filters; a feedback page has none.
void html_finish(Text *html, bool sorts_tables);
