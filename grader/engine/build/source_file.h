// What can be said of the learner's file before it is compiled.
#pragma once

#include "grader/engine/core/grading.h"

// How a file begins that TextEdit or WordPad saved in its own format.
#define RICH_TEXT_START "{\\rtf"

// Reads the file into the verdict. False, with a finding, if there is nothing to go on with.
bool source_file_read(Grading *grading, const char *file, size_t *bytes);
