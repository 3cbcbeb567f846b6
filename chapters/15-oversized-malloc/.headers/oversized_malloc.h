// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

// Both set c[i] = a[i] + b[i] for each i below n. All three arrays are in host memory.
// They return cudaSuccess, or the first error that CUDA reported.
cudaError_t add_whole(const int *a, const int *b, int *c, size_t n);
cudaError_t add_in_chunks(const int *a, const int *b, int *c, size_t n);

// The size of a table of rows x columns ints.
size_t table_bytes(int rows, int columns);

// These make a large card act as a small one, without filling it. They are in driver.cu.
cudaError_t capped_malloc(void **pointer, size_t bytes);
cudaError_t capped_free(void *pointer);
cudaError_t capped_memory_info(size_t *free_bytes, size_t *total_bytes);

// The simulator can shrink its own device, so a program built for it alone needs no stand-ins.
#if !defined(__SIMCC__) && !defined(KEEP_REAL_CALLS)
#define cudaMalloc(pointer, bytes) capped_malloc((void **)(pointer), bytes)
#define cudaFree capped_free
#define cudaMemGetInfo capped_memory_info
#endif
