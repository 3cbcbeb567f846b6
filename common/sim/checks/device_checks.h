// The checks on what kernels and copies do to memory, and the wording of a kernel's faults.
// Findings leave through common/harness/evidence.h, once for each kind and line.
//
// Tell the checks of every launch, copy and set as it runs, and of every wait, in program order.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/sim/checks/order/stream_order.h"
#include "common/sim/exec/interpreter.h"
#include "common/sim/memory/heap.h"

typedef struct DeviceChecks DeviceChecks;

// The heap must outlive the checks, and so must every module whose kernels they have watched.
DeviceChecks *checks_new(Heap *heap);
void checks_free(DeviceChecks *checks);

// Some findings are held back while a later one might explain them better. This sends them.
// Call it from observer_end, before the arrays lose their names, and at exit.
void checks_flush(DeviceChecks *checks);

// The host has waited for a stream or an event, so all later work, in any stream, comes after it.
void checks_host_waited(DeviceChecks *checks, const Timeline *timeline);
void checks_host_waited_for_all(DeviceChecks *checks);

// Add the result to the launch's observers, run it, then call checks_kernel_end.
Observer checks_kernel_begin(DeviceChecks *checks, Timeline *stream, const KernelLaunch *launch);
void checks_kernel_end(DeviceChecks *checks);

// Call it inside the API call, whose line it takes from the stack.
void checks_transfer(DeviceChecks *checks, Timeline *stream, const Transfer *transfer);

// ALLOCATION_DEVICE memory starts unset, and all else set. This makes bytes count as never written
// again, as an output array's poison must.
void checks_mark_unwritten(DeviceChecks *checks, uint64_t address, size_t bytes);

// Call it just before heap_release.
void checks_release(DeviceChecks *checks, Allocation *allocation);
