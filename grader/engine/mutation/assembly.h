// A file's compiled code, by which a mutant is known to be equivalent to the reference.
#pragma once

#include "grader/engine/core/catalogue.h"

// The assembly and the PTX of a version of the chapter's file, at -O2 and with OpenMP on. The same
// code in the same folder gives the same text. NULL if it does not compile. The caller frees it.
char *assembly_of(const ChapterFiles *chapter, const char *folder, const char *source);
