// Technique checks that CUDA chapters share. Call them from a case's technique function.
// Each returns whether its target was met, so that they chain with &&, and the first miss is the
// one that the learner hears of.
#pragma once

#include "grader/check/check.h"

// Kernels read and wrote at least this much global memory, so the work was not done on the host.
// Atomic operations count as four bytes written.
bool kernel_does_the_work(Run *run, double bytes_read, double bytes_written);

// The instructions were spread out: no one warp ran more than 1 / `warps` of them.
bool kernel_uses_warps(Run *run, int warps);

// Global loads and stores touched at most `allowed` times the fewest sectors that could hold them.
bool kernel_coalesces(Run *run, double allowed);

// Bank conflicts added at most `allowed` passes for each request to shared memory.
bool kernel_avoids_bank_conflicts(Run *run, double allowed);

// For a case's check function, not its technique: `error` is the cudaError_t that the learner's
// function returned. Anything but cudaSuccess fails the output.
bool kernel_returned_success(Run *run, int error);

// Kernels made at least this many floating-point operations, so they did more than move the data.
bool kernel_does_the_arithmetic(Run *run, double flops);
