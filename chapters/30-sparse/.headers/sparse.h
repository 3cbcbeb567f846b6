// What the driver calls. README.md gives the task. All pointers lead to device memory.
#pragma once

#include <cuda_runtime.h>

// A matrix in compressed sparse rows (CSR). Only its entries are stored; all else is 0.
typedef struct {
    int rows, entries;
    const int *row_starts; // rows + 1 of them. The first is 0 and the last is `entries`.
    const int *columns;    // The column of each entry.
    const float *values;   // The value of each entry.
} Matrix;

// How many ints `scratch` has.
static inline int sparse_scratch_count(int entries) {
    return entries / 16 + 1024;
}

// Sets y to matrix times x. Returns cudaSuccess, or the first error that CUDA reported.
cudaError_t sparse_multiply(Matrix matrix, const float *x, float *y, int *scratch);
