// Runs a kernel of a PTX module, a warp at a time, and tells observers what happens.
// The same launch on the same memory always gives the same events in the same order.
#pragma once

#include "common/sim/exec/interface/kernel_launch.h"
#include "common/sim/exec/kernel_decoder.h"

LaunchResult launch_run(const KernelLaunch *launch);
