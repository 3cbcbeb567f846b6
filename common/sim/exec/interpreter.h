// The PTX interpreter. It runs a kernel one warp at a time, and sends events to the observers. With
// one worker, the same launch on the same memory always gives the same events in the same order.
//
// The PTX is untrusted. A kernel can reach only its own registers, stacks and shared memory, its
// arguments, and the mappings that find_mapping returns.
#pragma once

#include "common/sim/exec/interface/kernel_launch.h"
#include "common/sim/exec/kernel_decoder.h"

LaunchResult launch_run(const KernelLaunch *launch);
