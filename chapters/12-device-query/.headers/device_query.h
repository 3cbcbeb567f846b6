// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>
#include <stdbool.h>

typedef struct {
    char name[256];
    int major, minor; // The compute capability: 9 and 0 for 9.0.
    int multiprocessors;
    size_t memory_bytes;    // All of its global memory.
    int warp_threads;       // Threads in a warp.
    int most_block_threads; // The most threads in a block.
    int most_grid_blocks;   // The most blocks in a grid, along x.
    int has_time_limit;     // 1 if a kernel that runs for long is stopped, else 0.
} DeviceFacts;

// For a launch: kernel<<<blocks, threads>>>(...).
typedef struct {
    int blocks, threads;
} Shape;

// Describes device 0. Returns false if there is no usable device.
bool describe_device(DeviceFacts *facts);

// A launch that this device allows, with a thread for each of n items; {0, 0} if there is none.
Shape choose_shape(const DeviceFacts *facts, long n);
