// The state behind the CUDA runtime API, and what every call to it goes through.
//
// The API has no place for a context, so there is one Runtime, behind one lock. A call runs its
// copy or kernel at once, in program order. What waits is the host's view of it: see queue.h.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>

#include "common/base/stack.h"
#include "common/sim/checks/device_checks.h"
#include "common/sim/memory/heap.h"
#include "common/sim/model/model.h"

typedef struct {
    const char *name; // "cudaMemcpy"
    Stack stack;
    uint64_t clock_readings; // How often the host had read a clock by then.
} Call;

typedef struct Runtime {
    DeviceProfile profile;
    Heap *heap;
    Model *model;
    DeviceChecks *checks; // NULL when SIM_CHECKS=0.
    struct Queue *queue;
    struct HostView *host_view;
    struct Modules *modules;
    struct Reports *reports;
    struct HostArrays *host_arrays;
    struct Events *events;
    struct ShortCopies *short_copies;

    Call call;                // The one in progress. Its name is NULL between calls.
    cudaError_t sticky_error; // Of a kernel that the host has waited for: every call now fails.
    size_t used_bytes;        // Of the device's memory.
    Call refused;             // The last call that failed for want of memory or of a device.
    size_t refused_bytes;     // What it asked for.
    uint64_t clock_readings;
    unsigned device_flags;
    int cache_preference;
    size_t limits[cudaLimitMallocHeapSize + 1]; // 0 until set.
    bool has_harness; // Cases come and go through observer.h, so nothing is judged at exit.
    bool is_judged;   // False between a harness's cases, when the calls are its own.
    size_t first_case_allocation;
} Runtime;

// Starts the runtime if need be, and takes the lock, which a thread may take more than once.
Runtime *runtime_lock(void);
void runtime_unlock(void);

// Whether this thread holds the lock.
bool runtime_is_inside(void);
// Takes the lock if the runtime has started and no thread is inside it, else returns NULL.
Runtime *runtime_lock_if_idle(void);

// Takes the lock and notes who is calling.
Runtime *runtime_begin_call(const char *name);
// Why no call that needs the device can succeed now, or cudaSuccess.
cudaError_t runtime_obstacle(Runtime *runtime);
// Keeps a failure for cudaGetLastError, gives up the lock and returns `result`.
cudaError_t runtime_end_call(Runtime *runtime, cudaError_t result);

// Sends the findings that were held back, for the end of a case or of the program.
void runtime_flush_findings(Runtime *runtime);

// Gives a caller the number that it asked for, unless `place` is NULL.
cudaError_t runtime_answer(Runtime *runtime, int *place, int value);

// The calling thread's last error.
cudaError_t runtime_last_error(Runtime *runtime, bool clear);

// The body of an API function. `work` is an expression, which may use `runtime`.
#define RETURN_FROM_CALL(work)                                                                     \
    Runtime *runtime = runtime_begin_call(__func__);                                               \
    cudaError_t obstacle = runtime_obstacle(runtime);                                              \
    return runtime_end_call(runtime, obstacle != cudaSuccess ? obstacle : (work))
