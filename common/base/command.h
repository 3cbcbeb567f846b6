// Runs a trusted program and waits for it. No shell is involved, so no argument is expanded.
// A learner's code never runs this way: see grader/engine/system/process.h.
#pragma once

#include "common/base/string_list.h"

// Returns the exit code, 128 plus the signal that ended it, or 127 if it could not start.
// Its standard output and error are added to `output`, or go to ours if that is NULL.
int command_run(const StringList *command, Text *output);
