// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

enum { MOST_COLUMNS = 8192 };

// Sets each row of `out` to the softmax of that row of `in`. Both are in device memory.
// Returns cudaSuccess, or the first error that CUDA reported.
cudaError_t softmax(const float *in, float *out, int rows, int columns);
