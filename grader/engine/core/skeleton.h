// The one test for "has the learner started this chapter?".
#pragma once

#include <stdbool.h>

#include "grader/engine/core/catalogue.h"

// White space and a byte-order mark do not count, because an editor may change them on saving.
bool source_is_skeleton(const char *source, const char *skeleton);

// The same for the chapter's own file. False if that file or the skeleton cannot be read.
bool chapter_is_untouched(const ChapterFiles *chapter);
