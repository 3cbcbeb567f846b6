// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>
#include <stdbool.h>

// Measures copies of `bytes` bytes of this kind, averaged over `repeats` of them, in GB/s.
// The host's buffer is pinned or pageable, as asked. Returns the first error that CUDA reported.
cudaError_t measure_bandwidth(cudaMemcpyKind kind, bool pinned, size_t bytes, int repeats,
                              double *gigabytes_a_second);

// A rectangle within a picture, in pixels.
typedef struct {
    int left, top, width, height;
} Window;

// Copies a window of `picture`, which is in pinned host memory, to `packed`, which is in device
// memory and has no gaps between its rows. Returns the first error that CUDA reported.
cudaError_t upload_window(float *packed, const float *picture, int picture_width, Window window);
