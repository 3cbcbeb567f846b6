// The steps by which a process gives up its rights and becomes the student's program.
#pragma once

#include <stdbool.h>

#include "grader/sandbox/protocol.h"
#include "grader/sandbox/supervisor/options.h"

// Drops root permanently. On failure the cause is in errno.
bool confine_drop_root(uid_t uid);

// Returns only on failure, with the cause in `exit_report`.
void confine_and_exec(const SupervisorOptions *options, ExitReport *exit_report);
