// The scheduler of one warp: it chooses one of the warp's paths, and executes it one op at a time.
#pragma once

#include "common/sim/exec/state/execution.h"

// Runs until every lane has exited, is waiting or has yielded. Returns whether any has yielded.
bool warp_run(Execution *exec, WarpState *warp);
