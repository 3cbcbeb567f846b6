// kernel<<<grid, block>>>(arguments), which nvcc turns into a push, a pop and a launch.
#include <stdlib.h>

#include "common/sim/runtime/kernel_memory.h"
#include "common/sim/runtime/launch_limits.h"
#include "common/sim/runtime/report.h"

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    Stack stack; // Of the push: later calls come from a stub that has the kernel's own line.
} Configuration;

// The arguments of a launch are worked out after its push, and may launch kernels themselves.
enum { DEEPEST_NESTING = 8 };
static _Thread_local Configuration pushed[DEEPEST_NESTING];
static _Thread_local int pushed_count;
static _Thread_local const Configuration *just_popped;

typedef struct {
    Runtime *runtime;
    const Work *work;
} Printer;

static void hold_output(void *context, FILE *to, const char *bytes, size_t count) {
    const Printer *printer = context;
    model_printed(printer->runtime->model, count);
    queue_hold_output(printer->runtime, printer->work, to, bytes, count);
}

static cudaError_t error_for(FaultKind fault) {
    switch (fault) {
    case FAULT_ILLEGAL_ADDRESS:
    case FAULT_STACK_OVERFLOW:
        return cudaErrorIllegalAddress;
    case FAULT_MISALIGNED:
        return cudaErrorMisalignedAddress;
    case FAULT_ASSERT:
        return cudaErrorAssert;
    case FAULT_DEADLOCK:
    case FAULT_ENDLESS_WAIT:
    case FAULT_ENDLESS_LOOP:
        return cudaErrorLaunchTimeout; // A GPU hangs, unless a display's watchdog stops it.
    case FAULT_UNSUPPORTED:
        return cudaErrorNotSupported;
    default:
        return cudaErrorLaunchFailure;
    }
}

static void hold_fault(Runtime *runtime, const Fault *fault) {
    queue_hold_error(runtime, error_for(fault->kind));
    if (fault->kind == FAULT_UNSUPPORTED && runtime->checks == NULL)
        report_unsupported(runtime, fault->detail != NULL ? fault->detail : "this kernel");
}

static void run(Runtime *runtime, const Work *work, KernelLaunch *launch) {
    Printer printer = {runtime, work};
    launch->print = hold_output;
    launch->print_context = &printer;
    KernelMemory memory = {.runtime = runtime};
    kernel_memory_attach(&memory, launch);
    if (runtime->checks != NULL) {
        Observer checks =
            checks_kernel_begin(runtime->checks, work->stream->progress.timeline, launch);
        launch->observers[launch->observer_count++] = checks;
    }
    model_launch_begin(runtime->model, launch);
    LaunchResult result = launch_run(launch);
    queue_end(runtime, work, model_launch_end(runtime->model, work->not_before), true);
    if (runtime->checks != NULL)
        checks_kernel_end(runtime->checks);
    kernel_memory_finish(&memory, work);
    if (!result.finished)
        hold_fault(runtime, &result.fault);
}

static void queue_kernel(Runtime *runtime, const Function *function, const Configuration *shape,
                         void **arguments, Stream *stream) {
    Work work = queue_begin(runtime, stream);
    if (!work.runs)
        return;
    const DeviceProfile *profile = &runtime->profile;
    dim3 grid = shape->grid, block = shape->block;
    uint8_t *packed = launch_pack_arguments(function->kernel, arguments);
    KernelLaunch launch = {
        .kernel = function->kernel,
        .grid = {grid.x, grid.y, grid.z},
        .block = {block.x, block.y, block.z},
        .dynamic_shared_bytes = shape->shared_bytes,
        .arguments = packed,
        .multiprocessors = profile->multiprocessors,
        .resident_blocks = profile->multiprocessors *
                           device_profile_resident_blocks(
                               profile, block.x * block.y * block.z, function->registers,
                               function->kernel->static_shared_bytes + shape->shared_bytes),
    };
    run(runtime, &work, &launch);
    free(packed);
}

static cudaError_t launch_kernel(Runtime *runtime, const void *host_address,
                                 const Configuration *shape, void **arguments) {
    Function *function;
    Stream *stream;
    cudaError_t error = modules_find_function(runtime, host_address, &function);
    if (error != cudaSuccess)
        return error;
    runtime->call.name = function->launch_name;
    error = launch_limits_check(runtime, function, shape->grid, shape->block, shape->shared_bytes);
    if (error == cudaSuccess)
        error = queue_find_stream(runtime, shape->stream, &stream);
    if (error == cudaSuccess)
        queue_kernel(runtime, function, shape, arguments, stream);
    return error;
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    Runtime *runtime = runtime_begin_call("the launch");
    if (just_popped != NULL)
        runtime->call.stack = just_popped->stack;
    just_popped = NULL;
    Configuration shape = {
        .grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream};
    cudaError_t error = runtime_obstacle(runtime);
    return runtime_end_call(runtime, error != cudaSuccess
                                         ? error
                                         : launch_kernel(runtime, function, &shape, arguments));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function,
                                void **arguments) {
    if (config->numAttrs == 0)
        return cudaLaunchKernel(function, config->gridDim, config->blockDim, arguments,
                                config->dynamicSmemBytes, config->stream);
    RETURN_FROM_CALL(report_unsupported(runtime, "launch attributes"));
}

// CUDA 13 launches through a handle. Ours is the function's address.
cudaError_t __cudaGetKernel(const void **handle, const void *function) {
    *handle = function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *handle, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

// Anything but 0 cancels the launch.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    if (pushed_count == DEEPEST_NESTING) {
        Runtime *runtime = runtime_begin_call("the launch");
        return runtime_end_call(
            runtime,
            report_unsupported(runtime, "launches nested so deep in each other's arguments"));
    }
    pushed[pushed_count++] = (Configuration){grid, block, shared_bytes, stream, stack_capture()};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
    if (pushed_count == 0) {
        RETURN_FROM_CALL(report_failure(runtime, "illegal-launch", cudaErrorMissingConfiguration,
                                        "a kernel was called like a function\nGive it a grid: "
                                        "kernel<<<blocks, threads>>>(arguments)."));
    }
    just_popped = &pushed[--pushed_count];
    *grid = just_popped->grid;
    *block = just_popped->block;
    *shared_bytes = just_popped->shared_bytes;
    *stream = just_popped->stream;
    return cudaSuccess;
}
