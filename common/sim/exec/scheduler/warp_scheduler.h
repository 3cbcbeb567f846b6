// Runs one warp: chooses among its paths, and runs the chosen one op by op.
#pragma once

#include "common/sim/exec/state/execution.h"

// Runs until every lane has ended, waits or rests. Returns whether any rests.
bool warp_run(Run *run, Warp *warp);

// The path that holds just these of `path`'s lanes. Any others stay in `path`.
Path *warp_split(Warp *warp, Path *path, LaneMask lanes);

// Parts the running path at `op`: the lanes of `mask`, whose path it returns, stay at the op, and
// those that its guard left out go on to the next.
Path *warp_hold(Run *run, const Op *op, LaneMask mask);

// Makes room for a frame that the lanes of `mask` are entering, and announces it.
void warp_enter(Run *run, Warp *warp, const Frame *frame, LaneMask mask);
