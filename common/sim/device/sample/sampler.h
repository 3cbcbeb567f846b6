// Runs a case that is too large to run in full. All of the host code runs, but only a sample of
// each grid's blocks, and no large copy. It reports only what a full run would also do:
//
//   - CUDA runs blocks in any order, so while nothing has been skipped, a sample is the start of a
//     valid run. Memory is then "exact", and any stray access is real.
//   - After that, a fault counts only if no unknown value led to it. See unknown_values.h.
//   - A block that waits for a skipped one, or is just long, is cut short. That is no fault.
//   - When unknown values may reach the host's code, the case is undecided. The sampler says so in
//     a note, and the grader ignores all that follows it.
#pragma once

#include "common/harness/protocol.h"
#include "common/sim/checks/device_checks.h"

typedef struct Sampler Sampler;

// `stop_checks` explains the faults that count.
Sampler *sampler_new(const Heap *heap, DeviceChecks *stop_checks);
// Reports the estimates of coverage.h, and frees the sampler.
void sampler_end(Sampler *sampler);

// The array's name must outlive the sampler.
void sampler_add_array(Sampler *sampler, const CallArray *array, uint64_t address);

// Call it first for each launch. If it returns false, the kernel need not be given the host's
// memory.
bool sampler_begin_launch(Sampler *sampler);
// In place of launch_run. The result has a fault only if that fault counts.
LaunchResult sampler_run_launch(Sampler *sampler, const KernelLaunch *launch);

// Call it for each copy or memset. Returns whether to perform it.
bool sampler_transfer(Sampler *sampler, const Transfer *transfer);

// Leaves the rest of the case undecided.
void sampler_give_up(Sampler *sampler, const char *why);
