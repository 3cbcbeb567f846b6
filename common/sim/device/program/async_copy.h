// Below compute capability 8.0, the toolkit compiles an asynchronous copy to shared memory as a
// plain copy. A kernel that never waits for such a copy would then seem to be right.
#pragma once

#include "common/sim/ptx/module.h"

// If the kernel or a function that it calls uses one, reports that it cannot be checked.
void async_copy_report(const PtxModule *module, const PtxFunction *kernel);
