// The variables that a program needs under the checks, in grading and in `inspect` alike.
#pragma once

#include "grader/engine/core/backend.h"

// Checks get a team of four even on one core. Timing uses no more, so that a case is long enough
// for each thread, and a grade means the same on a laptop and on a server.
enum { TEAM_SIZE = 4 };

// Findings prefer lines in the file `source_name`.
void run_environment_add(StringList *environment, const Platform *platform, const Build *build,
                         RunPurpose purpose, const char *source_name, int threads);

// Keeps only the first setting of each name, since programs differ in which one they read.
void run_environment_drop_repeats(StringList *environment);
