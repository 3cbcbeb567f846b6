// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

// Each moves n bodies on by the time dt: first every velocity, then every position. A body's w is
// its mass. The first function takes host memory, and the second device memory.
void step_on_host(float4 *bodies, float4 *velocities, int n, float dt, float softening);
void step_on_device(float4 *bodies, float4 *velocities, int n, float dt, float softening);
