// Runs one warp: chooses among its paths, and runs the chosen one op by op.
#pragma once

#include "common/sim/exec/state/execution.h"

// Runs until every lane has ended, waits or rests. Returns whether any rests.
bool warp_run(Execution *exec, WarpState *warp);
