// Recognises an equivalent mutant by its machine code.
#pragma once

#include "grader/engine/core/catalogue.h"

// Whether two versions of the chapter's file give the same assembly and the same PTX at -O2, with
// OpenMP on. False if either does not compile.
bool same_code(const ChapterFiles *chapter, const char *one, const char *other);
