// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

enum { BINS = 256 };

// Sets bins[v] to how many of the n bytes equal v. Both arrays are in device memory.
// Returns cudaSuccess, or the first error that CUDA reported.
cudaError_t histogram(const unsigned char *bytes, int n, unsigned *bins);
