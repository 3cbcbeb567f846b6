// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

enum { MOST_PARTIALS = 4096 };

// Sets *total to the sum of n values, with MOST_PARTIALS floats of scratch space in `partials`.
// All are in device memory. Returns cudaSuccess, or the first error that CUDA reported.
cudaError_t reduce_sum(const float *values, int n, float *partials, float *total);
