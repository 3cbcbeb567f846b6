// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

#ifdef __CUDACC__ // Only nvcc knows what a kernel is.
// Both pictures are in device memory, and their pitches are in bytes. Any 2-D launch will do.
__global__ void grey_kernel(const unsigned char *colour, size_t colour_pitch, unsigned char *grey,
                            size_t grey_pitch, int width, int height);
#endif

// Enough such blocks to give each pixel a thread, but at most 65535 along each side.
dim3 choose_grid(int width, int height, dim3 block);

// Both pictures are in host memory, with no padding: 3 bytes a pixel in colour, and 1 in grey.
// Returns cudaSuccess, or the first error that CUDA reported.
cudaError_t make_grey(const unsigned char *colour, unsigned char *grey, int width, int height);
