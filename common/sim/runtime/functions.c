// What a program can ask about a kernel, occupancy included.
#include "common/sim/runtime/launch_limits.h"
#include "common/sim/runtime/report.h"

static cudaError_t get_attributes(Runtime *runtime, struct cudaFuncAttributes *attributes,
                                  const void *address) {
    if (attributes == NULL)
        return report_invalid(runtime, "it has nowhere to put its answer");
    Function *function;
    cudaError_t error = modules_find_function(runtime, address, &function);
    if (error != cudaSuccess)
        return error;
    const Kernel *kernel = function->kernel;
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = kernel->static_shared_bytes,
        .localSizeBytes = kernel->local_bytes,
        .maxThreadsPerBlock = launch_limits_threads(&runtime->profile, function),
        .numRegs =
            function->registers != REGISTERS_UNKNOWN ? function->registers : kernel->live_registers,
        .ptxVersion = kernel->module->target,
        .binaryVersion = runtime->profile.major * 10 + runtime->profile.minor,
        .maxDynamicSharedSizeBytes = launch_limits_dynamic_shared(&runtime->profile, function),
        .preferredShmemCarveout = cudaSharedmemCarveoutDefault,
    };
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function) {
    RETURN_FROM_CALL(get_attributes(runtime, attributes, function));
}

static cudaError_t set_attribute(Runtime *runtime, const void *address,
                                 enum cudaFuncAttribute attribute, int value) {
    Function *function;
    cudaError_t error = modules_find_function(runtime, address, &function);
    if (error != cudaSuccess || attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
        return error;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return report_unsupported(runtime, "thread block clusters");
    if (value < 0 || (size_t)value + function->kernel->static_shared_bytes >
                         runtime->profile.shared_bytes_opt_in)
        return report_invalid(runtime,
                              "a block's shared memory cannot exceed sharedMemPerBlockOptin");
    function->dynamic_shared_opt_in = value;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute,
                                 int value) {
    RETURN_FROM_CALL(set_attribute(runtime, function, attribute, value));
}

// A preference, which hardware too is free to ignore.
cudaError_t cudaFuncSetCacheConfig(const void *address, enum cudaFuncCache preference) {
    (void)preference;
    Function *function;
    RETURN_FROM_CALL(modules_find_function(runtime, address, &function));
}

static cudaError_t count_resident_blocks(Runtime *runtime, int *blocks, const void *address,
                                         int threads, size_t dynamic_bytes) {
    model_count(runtime->model, CALL_OCCUPANCY_QUERIES, 1);
    if (blocks == NULL || threads < 1)
        return report_invalid(runtime, "it needs a place for its answer, and at least one thread");
    Function *function;
    cudaError_t error = modules_find_function(runtime, address, &function);
    if (error != cudaSuccess)
        return error;
    const DeviceProfile *profile = &runtime->profile;
    bool fits = threads <= launch_limits_threads(profile, function) &&
                dynamic_bytes <= launch_limits_dynamic_shared(profile, function);
    size_t shared_bytes = function->kernel->static_shared_bytes + dynamic_bytes;
    *blocks =
        fits ? device_profile_resident_blocks(profile, threads, function->registers, shared_bytes)
             : 0;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
                                                          int threads, size_t dynamic_bytes) {
    RETURN_FROM_CALL(count_resident_blocks(runtime, blocks, function, threads, dynamic_bytes));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *function, int threads, size_t dynamic_bytes, unsigned flags) {
    (void)flags;
    RETURN_FROM_CALL(count_resident_blocks(runtime, blocks, function, threads, dynamic_bytes));
}
