// Follows junk: what a shuffle reads from a lane that its mask names but that never came, and all
// that is made from it.
//
// Reading junk is no mistake. A correct reduction over half a warp does it in lanes whose sums are
// then dropped. So a fault is raised only when junk is stored to global memory, and junk is
// forgotten wherever it might cease to matter, as in a product with 0.
#pragma once

#include "common/sim/exec/state/execution.h"

// Which of these lanes hold junk in a register of the running function.
UndefinedLanes undefined_lanes_in(const Execution *exec, Operand operand, LaneMask lanes);

// From now on the register holds this junk, as well as any in its other lanes.
void undefined_add(Execution *exec, Operand operand, UndefinedLanes undefined);

// Call before an op runs, if the warp has any junk.
void undefined_propagate(Execution *exec, const Op *op, LaneMask mask);
