// Removes from a page of the book whatever students should not have yet.
#pragma once

#include <stdbool.h>

#include "grader/class/package/bundle.h"

// Returns the Markdown page at `path` without its Debrief section, unless `keep_debrief`, and with
// no listing of, or link to, a file that the bundle lacks. With a NULL bundle they all stay. The
// caller frees it.
char *redact_page(const char *page, const char *path, const Bundle *bundle, bool keep_debrief);
