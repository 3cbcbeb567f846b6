#include "common/sim/device/api/device.h"

#include "common/sim/device/operations/allocator.h"
#include "common/sim/device/program/modules.h"
#include "common/sim/device/state/event_table.h"
#include "common/sim/device/state/report.h"
#include "common/sim/device/state/waits.h"

// For calls that change nothing here, such as those that tell a profiler when to record.
static cudaError_t do_nothing(Simulator *sim, const ApiArguments *arguments) {
    (void)sim, (void)arguments;
    return cudaSuccess;
}

static cudaError_t refuse_call(Simulator *sim, const ApiArguments *arguments) {
    (void)arguments;
    return report_unsupported(sim, sim->call.name);
}

// Every reply carries the sticky error, so this one needs nothing more.
static cudaError_t get_sticky_error(Simulator *sim, const ApiArguments *arguments) {
    return do_nothing(sim, arguments);
}

static cudaError_t count_error_query(Simulator *sim, const ApiArguments *arguments) {
    (void)arguments;
    model_count(sim->model, CALL_ERROR_QUERIES, 1);
    return cudaSuccess;
}

// To ask is the right way to learn that there is no device, so this reports nothing.
static cudaError_t get_device_count(Simulator *sim, const ApiArguments *arguments) {
    model_count(sim->model, CALL_DEVICE_QUERIES, 1);
    cudaError_t error = handler_answer_int(sim, arguments, sim->profile.present);
    return sim->profile.present ? error : cudaErrorNoDevice;
}

static cudaError_t set_device(Simulator *sim, const ApiArguments *arguments) {
    return handler_check_device(sim, arguments->device);
}

static cudaError_t get_device(Simulator *sim, const ApiArguments *arguments) {
    cudaError_t error = handler_check_device(sim, 0);
    return error != cudaSuccess ? error : handler_answer_int(sim, arguments, 0);
}

static cudaError_t choose_device(Simulator *sim, const ApiArguments *arguments) {
    return handler_answer_int(sim, arguments, 0);
}

static cudaError_t can_access_peer(Simulator *sim, const ApiArguments *arguments) {
    cudaError_t error = handler_check_device(sim, arguments->device);
    return error != cudaSuccess ? error : handler_answer_int(sim, arguments, 0);
}

static cudaError_t set_flags(Simulator *sim, const ApiArguments *arguments) {
    sim->device_flags = arguments->flags;
    return cudaSuccess;
}

static cudaError_t get_flags(Simulator *sim, const ApiArguments *arguments) {
    return handler_answer_int(sim, arguments, sim->device_flags);
}

static cudaError_t set_cache_config(Simulator *sim, const ApiArguments *arguments) {
    sim->cache_preference = arguments->value;
    return cudaSuccess;
}

static cudaError_t get_cache_config(Simulator *sim, const ApiArguments *arguments) {
    return handler_answer_int(sim, arguments, sim->cache_preference);
}

static cudaError_t check_limit(Simulator *sim, unsigned limit) {
    return limit <= cudaLimitMallocHeapSize
               ? cudaSuccess
               : report_unsupported(sim,
                                    "limits other than those on the stack, printf and the heap");
}

// Limits are remembered, but the simulator's own stack and printf buffer do not depend on them.
static cudaError_t set_limit(Simulator *sim, const ApiArguments *arguments) {
    cudaError_t error = check_limit(sim, arguments->key);
    if (error == cudaSuccess)
        sim->limits[arguments->key] = arguments->bytes;
    return error;
}

static cudaError_t get_limit(Simulator *sim, const ApiArguments *arguments) {
    static const size_t usual[] = {[cudaLimitStackSize] = 1024,
                                   [cudaLimitPrintfFifoSize] = 1 << 20,
                                   [cudaLimitMallocHeapSize] = 8 << 20};
    cudaError_t error = check_limit(sim, arguments->key);
    if (error != cudaSuccess)
        return error;
    const size_t *limits = sim->limits[arguments->key] != 0 ? sim->limits : usual;
    return handler_answer(sim, arguments, &limits[arguments->key], sizeof(size_t));
}

static cudaError_t synchronize(Simulator *sim, const ApiArguments *arguments) {
    (void)arguments;
    model_count(sim->model, CALL_WAITS, 1);
    return wait_for_device(sim);
}

static cudaError_t reset(Simulator *sim, const ApiArguments *arguments) {
    (void)arguments;
    if (!sim->profile.present)
        return handler_device_error(sim);
    wait_for_device_silently(sim);
    handler_flush_findings(sim);
    allocator_free_all(sim);
    event_table_destroy_all(sim->events);
    queue_reset(sim);
    modules_reset(sim);
    return cudaSuccess;
}

static cudaError_t get_version(Simulator *sim, const ApiArguments *arguments) {
    return handler_answer_int(sim, arguments, CUDART_VERSION);
}

const Handler device_handlers[] = {
    {REQUEST_NOTHING, NEEDS_DEVICE, do_nothing},
    {REQUEST_UNSUPPORTED, RUNS_ALWAYS, refuse_call},
    {REQUEST_GET_STICKY_ERROR, RUNS_ALWAYS, get_sticky_error},
    {REQUEST_COUNT_ERROR_QUERY, HAS_NO_REPLY, count_error_query},
    {REQUEST_GET_DEVICE_COUNT, RUNS_ALWAYS, get_device_count},
    {REQUEST_SET_DEVICE, RUNS_ALWAYS, set_device},
    {REQUEST_GET_DEVICE, RUNS_ALWAYS, get_device},
    {REQUEST_CHOOSE_DEVICE, NEEDS_DEVICE, choose_device},
    {REQUEST_CAN_ACCESS_PEER, NEEDS_DEVICE, can_access_peer},
    {REQUEST_SET_DEVICE_FLAGS, NEEDS_DEVICE, set_flags},
    {REQUEST_GET_DEVICE_FLAGS, NEEDS_DEVICE, get_flags},
    {REQUEST_SET_CACHE_CONFIG, NEEDS_DEVICE, set_cache_config},
    {REQUEST_GET_CACHE_CONFIG, NEEDS_DEVICE, get_cache_config},
    {REQUEST_SET_LIMIT, NEEDS_DEVICE, set_limit},
    {REQUEST_GET_LIMIT, NEEDS_DEVICE, get_limit},
    {REQUEST_SYNCHRONIZE, NEEDS_DEVICE, synchronize},
    {REQUEST_RESET, RUNS_ALWAYS, reset},
    {REQUEST_GET_VERSION, RUNS_ALWAYS, get_version},
    {0},
};
