// Grades one file for one chapter. Both front ends call this, so both give the same verdict.
// A program that links the engine needs ENGINE_OBJECTS and ENGINE_LIBRARIES (common/build.mk).
#pragma once

#include "grader/engine/core/catalogue.h"
#include "grader/engine/score/verdict.h"
#include "grader/engine/system/launch.h"

enum { SOURCE_LIMIT_BYTES = 1 << 20 };

// All zeros is a good choice, with seed 0.
typedef struct {
    uint64_t seed;
    const char *device; // "auto" (or NULL), "gpu", "sim" or a profile of the simulator.
    bool skip_speed;    // Leaves speed not graded, with no cause.
    bool run_skeleton;  // Builds and runs an untouched skeleton too, to prove that it fails.
    // A course's weight for each criterion, or NULL. The chapter is scaled back to ten points.
    const double *weights;
    Launcher launcher; // NULL runs things directly.
    // Called once, before the first run that is timed by a real clock. May be NULL.
    void (*await_quiet)(void *context);
    void *context; // For both.
} GradeOptions;

// `file` may have any name. Always returns a verdict, which the caller frees.
// Many processes may grade at once in one workbook, but only one thread in each.
Verdict grade(const ChapterFiles *chapter, const char *file, const GradeOptions *options);

// A fresh seed, short enough to type.
uint64_t grade_draw_seed(void);

bool grade_knows_device(const char *device);

// Builds, ahead of time, all that grading keeps under build/chapters/NAME. Grading builds it when
// needed, so this is for a workbook that will be read-only, or for a handout: where
// solutions/NAME/ holds reference.o and plain.o in place of their sources, grading uses those.
// They are the files of the same names that this leaves in build/chapters/NAME.
bool grade_prepare(const ChapterFiles *chapter, const GradeOptions *options, Text *error);
