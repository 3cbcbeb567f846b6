// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

// Sets c[i] = a[i] + b[i] for each i below n, on the GPU. All three arrays are in host memory.
// Returns cudaSuccess, or the first error that CUDA reported.
cudaError_t vector_add(const float *a, const float *b, float *c, int n);
