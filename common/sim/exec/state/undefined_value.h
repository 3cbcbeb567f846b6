// Tracks undefined values through registers. A shuffle gives one when it reads from a lane that is
// in its mask but did not execute it. Anything computed from such a value is undefined too.
//
// Reading an undefined value is not a mistake: a correct reduction over half a warp does it in
// lanes whose sums are never used. So we report a fault only when one is stored to global memory.
// We stop tracking it at any operation that might make it harmless, such as a multiplication by 0.
#pragma once

#include "common/sim/exec/state/execution.h"

// Which of these lanes hold an undefined value in a register of the running function.
UndefinedLanes undefined_lanes_in(const Execution *exec, Operand operand, LaneMask lanes);

// Marks these lanes of the register as undefined. Its other lanes do not change.
void undefined_add(Execution *exec, Operand operand, UndefinedLanes undefined);

// Call this before an op executes, if the warp has any undefined values.
void undefined_propagate(Execution *exec, const Op *op, LaneMask mask);
