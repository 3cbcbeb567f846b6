// Splits a warp's paths, and allocates the registers and stack of its calls.
// Every set of lanes passed here must be a non-empty part of the path that it comes from.
#pragma once

#include "common/sim/exec/state/execution.h"

// Returns a path with exactly these lanes of `path`. Any other lanes stay in `path`.
WarpPath *warp_split(WarpState *warp, WarpPath *path, LaneMask lanes);

// Splits the running path. The lanes of `mask` stay at `op`, and their path is returned. The other
// lanes, whose guard was false, move to the next op.
WarpPath *warp_split_at(Execution *exec, const Op *op, LaneMask mask);

// Allocates the frame that the lanes of `mask` are entering, and emits EVENT_FRAME. Returns false,
// having ended the kernel, if the launch would use too much memory.
bool warp_enter_frame(Execution *exec, WarpState *warp, const CallFrame *frame, LaneMask mask);

// The next frame then gets a new stack, filled with zeros.
void warp_free_stack(Execution *exec, WarpState *warp);
