// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

enum { BLOCK_THREADS = 256 };

// Raises the contrast of a brightness between 0 and 1.
static inline __device__ float contrast(float x) {
    return x * x * (3 - 2 * x);
}

// Both set out[i] = contrast(in[i]) for each i below n. The arrays are in device memory.

// May launch as many threads as it likes. The GPU has this many multiprocessors.
void contrast_wide(const float *in, float *out, int n, int multiprocessors);

// May launch at most blocks * BLOCK_THREADS threads in all.
void contrast_narrow(const float *in, float *out, int n, int blocks);
