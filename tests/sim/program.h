// Builds and runs the CUDA programs in tests/sim/programs/ on the simulator.
#pragma once

#include <stdbool.h>

typedef struct {
    int status;   // As command_run gives it.
    char *output; // What the program printed.
    char *errors; // Its standard error, where findings go.
} ProgramRun;

// Runs tests/sim/programs/NAME.cu, built first if need be. The name "NAME-G" gives its -G build.
// `arguments` and `environment` ("SIM_DEVICE=ion SIM_CHECKS=0") are split at spaces, and may be
// NULL. Skips the calling test where there is no nvcc. A suite's timeout must allow for the build.
ProgramRun program_run(const char *name, const char *arguments, const char *environment);
void program_run_free(ProgramRun *run);

// The number of the one line of NAME.cu that ends in the comment `// MARK`.
int program_line(const char *name, const char *mark);

// Whether the run reported a finding of this kind at the line with that mark.
bool program_found(const ProgramRun *run, const char *name, const char *mark, const char *kind);

// Runs make for a target that needs nvcc. Skips the test if there is no nvcc.
void program_make(const char *target);
