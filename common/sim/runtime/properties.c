// The profile, as cudaGetDeviceProperties and cudaDeviceGetAttribute tell it. What the simulator
// lacks (textures, cooperative launches, pools) reads as 0, which is how a device says "not here".
#include <stdio.h>

#include "common/base/memory.h"
#include "common/sim/runtime/device.h"
#include "common/sim/runtime/report.h"

static struct cudaDeviceProp properties_of(const DeviceProfile *profile) {
    bool is_modern = profile->major > 1;
    struct cudaDeviceProp properties = {
        .totalGlobalMem = profile->global_bytes,
        .sharedMemPerBlock = profile->shared_bytes_per_block,
        .regsPerBlock = profile->registers_per_block,
        .warpSize = WARP_LANES,
        .memPitch = profile->max_pitch_bytes,
        .maxThreadsPerBlock = profile->threads_per_block,
        .maxThreadsDim = {profile->max_block[0], profile->max_block[1], profile->max_block[2]},
        .maxGridSize = {profile->max_grid[0], profile->max_grid[1], profile->max_grid[2]},
        .totalConstMem = profile->constant_bytes,
        .major = profile->major,
        .minor = profile->minor,
        .textureAlignment = HEAP_ALIGNMENT,
        .multiProcessorCount = profile->multiprocessors,
        .integrated = profile->integrated,
        .canMapHostMemory = profile->maps_host_memory,
        .concurrentKernels = profile->concurrent_kernels,
        .asyncEngineCount = profile->copy_engines,
        .unifiedAddressing = profile->unified_addressing,
        .memoryBusWidth = profile->bus_bits,
        .l2CacheSize = profile->l2_bytes,
        .maxThreadsPerMultiProcessor = profile->threads_per_multiprocessor,
        .streamPrioritiesSupported = is_modern,
        .globalL1CacheSupported = is_modern,
        .localL1CacheSupported = is_modern,
        .sharedMemPerMultiprocessor = profile->shared_bytes_per_multiprocessor,
        .regsPerMultiprocessor = profile->registers_per_multiprocessor,
        .managedMemory = profile->managed_memory,
        .concurrentManagedAccess = profile->managed_memory,
        .computePreemptionSupported = is_modern,
        .canUseHostPointerForRegisteredMem = profile->unified_addressing,
        .sharedMemPerBlockOptin = profile->shared_bytes_opt_in,
        .maxBlocksPerMultiProcessor = profile->blocks_per_multiprocessor,
        .reservedSharedMemPerBlock = profile->shared_bytes_reserved,
        .hostRegisterSupported = 1,
#if CUDART_VERSION < 13000
        .clockRate = profile->clock_khz,
        .memoryClockRate = profile->memory_clock_khz,
        .deviceOverlap = profile->copy_engines > 0,
        .kernelExecTimeoutEnabled = profile->run_time_limit,
#endif
    };
    snprintf(properties.name, sizeof properties.name, "%s", profile->name);
    return properties;
}

static int attribute_of(const DeviceProfile *profile, enum cudaDeviceAttr attribute) {
    struct cudaDeviceProp device = properties_of(profile);
    const int values[cudaDevAttrMax] = {
        [cudaDevAttrMaxThreadsPerBlock] = device.maxThreadsPerBlock,
        [cudaDevAttrMaxBlockDimX] = device.maxThreadsDim[0],
        [cudaDevAttrMaxBlockDimY] = device.maxThreadsDim[1],
        [cudaDevAttrMaxBlockDimZ] = device.maxThreadsDim[2],
        [cudaDevAttrMaxGridDimX] = device.maxGridSize[0],
        [cudaDevAttrMaxGridDimY] = device.maxGridSize[1],
        [cudaDevAttrMaxGridDimZ] = device.maxGridSize[2],
        [cudaDevAttrMaxSharedMemoryPerBlock] = device.sharedMemPerBlock,
        [cudaDevAttrTotalConstantMemory] = device.totalConstMem,
        [cudaDevAttrWarpSize] = device.warpSize,
        [cudaDevAttrMaxPitch] = device.memPitch,
        [cudaDevAttrMaxRegistersPerBlock] = device.regsPerBlock,
        [cudaDevAttrClockRate] = profile->clock_khz,
        [cudaDevAttrTextureAlignment] = device.textureAlignment,
        [cudaDevAttrGpuOverlap] = profile->copy_engines > 0,
        [cudaDevAttrMultiProcessorCount] = device.multiProcessorCount,
        [cudaDevAttrKernelExecTimeout] = profile->run_time_limit,
        [cudaDevAttrIntegrated] = device.integrated,
        [cudaDevAttrCanMapHostMemory] = device.canMapHostMemory,
        [cudaDevAttrConcurrentKernels] = device.concurrentKernels,
        [cudaDevAttrMemoryClockRate] = profile->memory_clock_khz,
        [cudaDevAttrGlobalMemoryBusWidth] = device.memoryBusWidth,
        [cudaDevAttrL2CacheSize] = device.l2CacheSize,
        [cudaDevAttrMaxThreadsPerMultiProcessor] = device.maxThreadsPerMultiProcessor,
        [cudaDevAttrAsyncEngineCount] = device.asyncEngineCount,
        [cudaDevAttrUnifiedAddressing] = device.unifiedAddressing,
        [cudaDevAttrComputeCapabilityMajor] = device.major,
        [cudaDevAttrComputeCapabilityMinor] = device.minor,
        [cudaDevAttrStreamPrioritiesSupported] = device.streamPrioritiesSupported,
        [cudaDevAttrGlobalL1CacheSupported] = device.globalL1CacheSupported,
        [cudaDevAttrLocalL1CacheSupported] = device.localL1CacheSupported,
        [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = device.sharedMemPerMultiprocessor,
        [cudaDevAttrMaxRegistersPerMultiprocessor] = device.regsPerMultiprocessor,
        [cudaDevAttrManagedMemory] = device.managedMemory,
        [cudaDevAttrConcurrentManagedAccess] = device.concurrentManagedAccess,
        [cudaDevAttrComputePreemptionSupported] = device.computePreemptionSupported,
        [cudaDevAttrCanUseHostPointerForRegisteredMem] = device.canUseHostPointerForRegisteredMem,
        [cudaDevAttrMaxSharedMemoryPerBlockOptin] = device.sharedMemPerBlockOptin,
        [cudaDevAttrHostRegisterSupported] = device.hostRegisterSupported,
        [cudaDevAttrMaxBlocksPerMultiprocessor] = device.maxBlocksPerMultiProcessor,
        [cudaDevAttrReservedSharedMemoryPerBlock] = device.reservedSharedMemPerBlock,
    };
    return values[attribute];
}

static cudaError_t check_query(Runtime *runtime, const void *place, int device) {
    model_count(runtime->model, CALL_DEVICE_QUERIES, 1);
    return place != NULL ? device_check(runtime, device)
                         : report_invalid(runtime, "it has nowhere to put its answer");
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    Runtime *runtime = runtime_begin_call("cudaGetDeviceProperties");
    cudaError_t error = check_query(runtime, properties, device);
    if (error == cudaSuccess)
        *properties = properties_of(&runtime->profile);
    return runtime_end_call(runtime, error);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    Runtime *runtime = runtime_begin_call(__func__);
    cudaError_t error = check_query(runtime, value, device);
    if (error == cudaSuccess && (attribute < 1 || attribute >= cudaDevAttrMax))
        error = report_invalid(runtime, "there is no such attribute");
    if (error == cudaSuccess)
        *value = attribute_of(&runtime->profile, attribute);
    return runtime_end_call(runtime, error);
}
