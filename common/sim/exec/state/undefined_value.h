// Follows junk: what a shuffle reads from a lane that its mask names but that never came, and all
// that is made from it.
//
// Reading junk is no mistake. A correct reduction over half a warp does it in lanes whose sums are
// then dropped. So a fault is raised only when junk is stored to global memory, and junk is
// forgotten wherever it might cease to matter, as in a product with 0.
#pragma once

#include "common/sim/exec/state/execution.h"

// Which of these lanes hold junk in a register of the running function.
Junk junk_in(const Run *run, Operand operand, LaneMask lanes);

// From now on the register holds this junk, as well as any in its other lanes.
void junk_add(Run *run, Operand operand, Junk junk);

// Call before an op runs, if the warp has any junk.
void junk_follow(Run *run, const Op *op, LaneMask mask);
