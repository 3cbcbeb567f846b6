// A chapter's headers. Grading uses only the originals, so that a file gets the same verdict at
// home as in a class, whatever the learner has done to the headers beside it.
#pragma once

#include <stdint.h>

#include "grader/engine/core/catalogue.h"

// The names of the .h and .cuh files in a folder, in order.
StringList headers_list(const char *folder);

// Continues a hash with their names and contents.
uint64_t headers_hash(uint64_t hash, const char *folder);

// Copies the chapter's original headers into a folder. On failure errno says why.
bool headers_copy_originals(const ChapterFiles *chapter, const char *folder);

// The names of the headers in the chapter's folder that were edited or added.
StringList headers_changed(const ChapterFiles *chapter);
