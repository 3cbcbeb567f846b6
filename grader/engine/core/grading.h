// One grading in progress: what the engine's files share. Front ends use grade.h instead.
#pragma once

#include "grader/check/check.h"
#include "grader/check/counts.h"
#include "grader/engine/grade.h"
#include "grader/engine/system/machine.h"

// The ways in which a program is built and run.
typedef enum {
    BUILD_NATIVE,    // OpenMP, optimised.
    BUILD_PROBED,    // OpenMP, with the probe that finds races and counts work.
    BUILD_SANITIZED, // OpenMP, with the address and undefined-behaviour sanitizers.
    BUILD_SIMULATED, // CUDA, optimised, on the simulator.
    BUILD_DEBUG,     // The same program with its kernels from -G, which erases no mistake.
    BUILD_GPU,       // The same object as BUILD_SIMULATED, on a real GPU.
    BUILDS,
} Build;

typedef struct {
    const ChapterFiles *files;
    const GradeOptions *options;
    const Chapter *chapter;
    Verdict *verdict;
    char *folder; // Scratch. No program runs in it: each gets a folder of its own inside.
    char *nvcc;
    const char *profile; // The simulator's.
    Gpu gpu;             // Not usable unless this grading uses it.
    int cores;
    char *programs[BUILDS]; // The learner's, NULL where there is none.
    char *debug_ptx;
    Counts compiler_counts;
    bool hung; // So there is no point in running it again.
} Grading;

// Leaves all that is still undecided not graded. `detail` may be NULL.
void grading_abandon(Grading *grading, Cause cause, const char *summary, const char *detail);
bool grading_abandoned(const Grading *grading);
