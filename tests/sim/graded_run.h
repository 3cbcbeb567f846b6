// Plays the grader's part for one case, with a program from tests/sim/programs that makes the
// harness's calls itself.
#pragma once

#include "common/harness/device_server.h"
#include "tests/sim/program.h"

// The device arrays start as zeros, and must lie in the first 64 KiB of the shared file. The run's
// `errors` holds the server's evidence. `reply` receives the server's reply, and may be NULL.
ProgramRun graded_run(const char *name, const char *argument, const Call *call, Reply *reply);
// The same, but the shared file starts with these bytes.
ProgramRun graded_run_with(const char *name, const char *argument, const Call *call, Reply *reply,
                           const void *arrays, size_t bytes);
