// What the driver calls. README.md gives the task.
// Each function returns cudaSuccess, or the first error that CUDA reported.
#pragma once

#include <cuda_runtime.h>

// Passes n ints from each array to the next. Only device_a and device_b are in device memory.
cudaError_t round_trip(const int *input, int *device_a, int *device_b, int *staging, int *output,
                       int n);

// Copies n ints. Each array may be in host memory or in device memory.
cudaError_t copy_anywhere(int *to, const int *from, int n);

// Moves the last n - dropped ints of an array in device memory to its start.
cudaError_t drop_front(int *device_queue, int n, int dropped);
