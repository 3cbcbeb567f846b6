// The simulator's side of a graded run, in which one process runs many cases.
#include "common/harness/observer.h"

#include "common/sim/runtime/allocate.h"
#include "common/sim/runtime/host_arrays.h"
#include "common/sim/runtime/host_view.h"
#include "common/sim/runtime/trap.h"

void observer_array(const char *name, void *start, size_t item_bytes, size_t count, Role role) {
    Runtime *runtime = runtime_lock();
    runtime->has_harness = true;
    uint64_t address = (uintptr_t)start;
    size_t bytes = item_bytes * count;
    Allocation *allocation = heap_nearest(runtime->heap, address);
    model_name_array(runtime->model, name, address, bytes);
    if (allocation == NULL)
        host_arrays_name(runtime->host_arrays, (HostArray){name, address, bytes});
    else if (!allocation->is_variable)
        allocation->name = name;
    // Nobody sees the host write, so only what it cannot reach can be known to stay unwritten.
    if (role == ROLE_OUTPUT && allocation != NULL && !allocation->on_host &&
        runtime->checks != NULL)
        checks_mark_unwritten(runtime->checks, address, bytes);
    runtime_unlock();
}

void observer_begin(void) {
    Runtime *runtime = runtime_begin_call(__func__);
    runtime->has_harness = true;
    runtime->is_judged = false;
    queue_wait_for_all(runtime);
    runtime->is_judged = true;
    runtime->refused = (Call){0};
    runtime->refused_bytes = 0;
    runtime->first_case_allocation = runtime->heap->count;
    runtime_last_error(runtime, true);
    trap_install();
    model_begin(runtime->model);
    runtime_end_call(runtime, cudaSuccess);
}

static void forget_names(Runtime *runtime) {
    host_arrays_forget_names(runtime->host_arrays);
    for (size_t id = 0; id < runtime->heap->count; id++)
        if (!runtime->heap->all[id]->is_variable)
            runtime->heap->all[id]->name = NULL;
}

void observer_end(void) {
    Runtime *runtime = runtime_begin_call(__func__);
    runtime->is_judged = false;
    runtime_flush_findings(runtime);
    // After a kernel has failed, nothing can be waited for or freed.
    if (!queue_has_failed(runtime))
        allocate_report_leaks(runtime, runtime->first_case_allocation);
    host_view_end_case(runtime);
    model_report(runtime->model);
    forget_names(runtime);
    runtime_end_call(runtime, cudaSuccess);
}
