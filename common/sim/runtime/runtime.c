#include "common/sim/runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/runtime/allocate.h"
#include "common/sim/runtime/events.h"
#include "common/sim/runtime/host_arrays.h"
#include "common/sim/runtime/host_view.h"
#include "common/sim/runtime/modules.h"
#include "common/sim/runtime/queue.h"
#include "common/sim/runtime/report.h"
#include "common/sim/runtime/settings.h"
#include "common/sim/runtime/short_copies.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static Runtime *the_runtime;
static _Thread_local cudaError_t last_error;
static _Thread_local int lock_depth;
static bool exits_normally;

static void note_exit_status(int status, void *unused) {
    (void)unused;
    exits_normally = status == 0;
}

static Runtime *start(void) {
    Settings settings = settings_read();
    Runtime *runtime = memory_new(1, sizeof *runtime);
    runtime->profile = settings.profile;
    runtime->heap = heap_new();
    runtime->model = model_new(&runtime->profile, settings.counters_path);
    if (runtime->model == NULL)
        settings_refuse_file("SIM_COUNTERS", settings.counters_path);
    runtime->checks = settings.checks ? checks_new(runtime->heap) : NULL;
    runtime->queue = queue_new();
    runtime->host_view = host_view_new();
    runtime->modules = modules_new(settings.ptx);
    runtime->reports = reports_new();
    runtime->host_arrays = host_arrays_new();
    runtime->events = events_new();
    runtime->short_copies = short_copies_new();
    runtime->is_judged = true;
    on_exit(note_exit_status, NULL);
    return runtime;
}

void runtime_flush_findings(Runtime *runtime) {
    if (runtime->checks != NULL)
        checks_flush(runtime->checks);
    short_copies_report(runtime);
}

// A destructor runs after atexit's handlers and C++'s destructors, which may still free things.
// A program that gives up with an error need not tidy first.
__attribute__((destructor)) static void finish(void) {
    if (the_runtime == NULL || the_runtime->has_harness)
        return;
    Runtime *runtime = runtime_lock();
    runtime_flush_findings(runtime);
    if (exits_normally && !queue_has_failed(runtime)) {
        queue_report_unwaited(runtime);
        allocate_report_leaks(runtime, 0);
    }
    model_report(runtime->model);
    runtime_unlock();
}

Runtime *runtime_lock(void) {
    pthread_mutex_lock(&lock);
    lock_depth++;
    if (the_runtime == NULL)
        the_runtime = start();
    return the_runtime;
}

void runtime_unlock(void) {
    lock_depth--;
    pthread_mutex_unlock(&lock);
}

bool runtime_is_inside(void) {
    return lock_depth > 0;
}

Runtime *runtime_lock_if_idle(void) {
    if (lock_depth > 0 || pthread_mutex_trylock(&lock) != 0)
        return NULL;
    lock_depth++;
    if (the_runtime != NULL)
        return the_runtime;
    runtime_unlock();
    return NULL;
}

Runtime *runtime_begin_call(const char *name) {
    Runtime *runtime = runtime_lock();
    runtime->call = (Call){name, stack_capture(), runtime->clock_readings};
    return runtime;
}

cudaError_t runtime_obstacle(Runtime *runtime) {
    if (runtime->profile.present)
        return runtime->sticky_error;
    if (runtime->refused.name == NULL) {
        runtime->refused = runtime->call;
        report(runtime, &(Report){.kind = "no-device", .severity = SEVERITY_NOTE},
               "%s failed with cudaErrorNoDevice, since this machine has no GPU\n"
               "That is no mistake if the program tests the result and stops using the device.",
               runtime->call.name);
    }
    return cudaErrorNoDevice;
}

cudaError_t runtime_end_call(Runtime *runtime, cudaError_t result) {
    if (result != cudaSuccess && result != cudaErrorNotReady)
        last_error = result;
    runtime->call.name = NULL;
    runtime_unlock();
    return result;
}

cudaError_t runtime_last_error(Runtime *runtime, bool clear) {
    cudaError_t lasting = runtime->profile.present ? runtime->sticky_error : cudaErrorNoDevice;
    cudaError_t error = last_error != cudaSuccess ? last_error : lasting;
    if (clear)
        last_error = cudaSuccess;
    return error;
}

cudaError_t runtime_answer(Runtime *runtime, int *place, int value) {
    if (place == NULL)
        return report_invalid(runtime, "it has nowhere to put its answer");
    *place = value;
    return cudaSuccess;
}
