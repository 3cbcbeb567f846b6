// What the driver calls. README.md gives the task. All pointers lead to device memory.
#pragma once

#include <cuda_runtime.h>

// How many elements `scratch` has.
static inline int scan_scratch_count(int n) {
    return n / 16 + 1024;
}

// Sets out[i] to the sum of in[0] to in[i - 1]. `out` may be `in`.
// Returns cudaSuccess, or the first error that CUDA reported.
cudaError_t scan(const unsigned *in, unsigned *out, int n, unsigned *scratch);

// Copies the values that are not 0 to the front of `out`, in order, and counts them in *kept.
// `places` is scratch space of n elements.
cudaError_t compact(const unsigned *in, unsigned *out, unsigned *kept, int n, unsigned *places,
                    unsigned *scratch);
