// Which launches a device accepts.
#pragma once

#include "common/sim/device/program/modules.h"

// The most that this kernel can be launched with on this device.
int launch_limits_threads(const DeviceProfile *profile, const KernelEntry *function);
size_t launch_limits_dynamic_shared(const DeviceProfile *profile, const KernelEntry *function);

// Reports the first limit that the launch breaks, and returns the hardware's error for it.
cudaError_t launch_limits_check(Simulator *sim, const KernelEntry *function, dim3 grid, dim3 block,
                                size_t dynamic_shared_bytes);
