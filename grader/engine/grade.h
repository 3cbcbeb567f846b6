// Grades one file for one chapter. Both front ends call this, so both give the same verdict.
// A program that links the engine needs ENGINE_OBJECTS and ENGINE_LIBRARIES (common/build.mk).
#pragma once

#include "grader/engine/core/catalogue.h"
#include "grader/engine/core/options.h"
#include "grader/engine/core/platform.h"
#include "grader/engine/score/verdict.h"

// `file` may have any name. Always returns a verdict, which the caller frees.
// Many processes may grade at once in one workbook, but only one thread in each.
Verdict grade(const ChapterFiles *chapter, const char *file, const GradeOptions *options);

// A fresh seed, short enough to type.
uint64_t grade_draw_seed(void);

// Builds, ahead of time, all that grading keeps under build/chapters/NAME. Grading builds it when
// needed, so this is for a workbook that will be read-only, or for a handout: where
// solutions/NAME/ holds reference.o and plain.o in place of their sources, grading uses those.
// They are the files of the same names that this leaves in build/chapters/NAME.
bool grade_prepare(const ChapterFiles *chapter, const GradeOptions *options, Text *error);
