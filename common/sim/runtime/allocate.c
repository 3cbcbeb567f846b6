#include "common/sim/runtime/allocate.h"

#include "common/sim/runtime/queue.h"
#include "common/sim/runtime/report.h"
#include "common/sim/runtime/trap.h"

// The call that releases each kind.
static const char *const releasers[] = {
    [ALLOCATION_DEVICE] = "cudaFree",
    [ALLOCATION_MANAGED] = "cudaFree",
    [ALLOCATION_PINNED] = "cudaFreeHost",
    [ALLOCATION_REGISTERED] = "cudaHostUnregister",
};

static size_t free_bytes(const Runtime *runtime) {
    return runtime->profile.global_bytes - runtime->used_bytes;
}

// Running out is no mistake, since a program may try a size and fall back. Going on regardless is.
static cudaError_t refuse(Runtime *runtime, AllocationKind kind, size_t bytes) {
    runtime->refused = runtime->call;
    runtime->refused_bytes = bytes < HEAP_START ? bytes : HEAP_START;
    model_count(runtime->model, CALL_FAILED_ALLOCATIONS, kind != ALLOCATION_PINNED);
    Report note = {.kind = "out-of-memory", .severity = SEVERITY_NOTE};
    if (bytes > INT64_MAX)
        report(runtime, &(Report){.kind = "size-overflow"},
               "%s was asked for %zu bytes, which is %lld taken as unsigned\n"
               "A size worked out in int overflows at 2 GiB and turns negative. Make the first "
               "factor a size_t: (size_t)rows * columns * sizeof(float).",
               runtime->call.name, bytes, (long long)bytes);
    else if (kind == ALLOCATION_DEVICE && bytes > free_bytes(runtime))
        report(runtime, &note,
               "%s failed with cudaErrorMemoryAllocation: it asked for %zu bytes, and %zu of the "
               "device's %zu are free\nThe pointer is now null. That is no mistake if the program "
               "tests the result. cudaMemGetInfo tells how much will fit.",
               runtime->call.name, bytes, free_bytes(runtime), runtime->profile.global_bytes);
    else
        report(runtime, &note,
               "%s failed with cudaErrorMemoryAllocation: this machine cannot hold %zu more bytes\n"
               "The pointer is now null. That is no mistake if the program tests the result.",
               runtime->call.name, bytes);
    return cudaErrorMemoryAllocation;
}

static void admit(Runtime *runtime, Allocation *allocation) {
    trap_install();
    allocation->made_at = runtime->call.stack;
    Model *model = runtime->model;
    bool is_managed = allocation->kind == ALLOCATION_MANAGED;
    if (allocation->on_host) {
        model_add_host_range(model, allocation->address, allocation->bytes, is_managed);
        model_count(model, is_managed ? CALL_MANAGED_BYTES : CALL_PINNED_BYTES, allocation->bytes);
    } else {
        runtime->used_bytes += allocation->bytes;
        model_device_bytes(model, allocation->bytes);
    }
    model_count(model, CALL_ALLOCATIONS, is_managed || !allocation->on_host);
}

static cudaError_t allocate(Runtime *runtime, void **pointer, AllocationKind kind, size_t bytes) {
    if (pointer == NULL)
        return report_invalid(
            runtime,
            "its first argument is null, and must be the address of your pointer, as in &data");
    *pointer = NULL;
    if (bytes == 0)
        return cudaSuccess;
    bool fits = kind != ALLOCATION_DEVICE || bytes <= free_bytes(runtime);
    Allocation *allocation = fits ? heap_allocate(runtime->heap, kind, bytes) : NULL;
    if (allocation == NULL)
        return refuse(runtime, kind, bytes);
    admit(runtime, allocation);
    *pointer = (void *)allocation->address;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
    RETURN_FROM_CALL(allocate(runtime, pointer, ALLOCATION_DEVICE, bytes));
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
    (void)stream; // To be ready at once is to be ready in time for any stream.
    RETURN_FROM_CALL(allocate(runtime, pointer, ALLOCATION_DEVICE, bytes));
}

static cudaError_t allocate_rows(Runtime *runtime, void **pointer, size_t *pitch, size_t row_bytes,
                                 size_t rows, size_t layers) {
    if (pitch == NULL || row_bytes > runtime->profile.max_pitch_bytes)
        return report_invalid(runtime,
                              "it needs a place for the pitch, and rows no wider than memPitch");
    *pitch = heap_padded(row_bytes);
    size_t bytes;
    if (__builtin_mul_overflow(*pitch, rows, &bytes) ||
        __builtin_mul_overflow(bytes, layers, &bytes))
        bytes = SIZE_MAX;
    cudaError_t error = allocate(runtime, pointer, ALLOCATION_DEVICE, bytes);
    if (error != cudaSuccess || bytes == 0)
        return error;
    Allocation *allocation = heap_find(runtime->heap, (uintptr_t)*pointer);
    allocation->pitch = *pitch;
    allocation->row_bytes = row_bytes;
    model_count(runtime->model, CALL_PITCHED_ALLOCATIONS, 1);
    return cudaSuccess;
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t row_bytes, size_t rows) {
    RETURN_FROM_CALL(allocate_rows(runtime, pointer, pitch, row_bytes, rows, 1));
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *box, struct cudaExtent extent) {
    *box = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    RETURN_FROM_CALL(
        allocate_rows(runtime, &box->ptr, &box->pitch, extent.width, extent.height, extent.depth));
}

static cudaError_t allocate_managed(Runtime *runtime, void **pointer, size_t bytes) {
    if (!runtime->profile.managed_memory)
        return report_failure(runtime, "failed-call", cudaErrorNotSupported,
                              "the %s has no managed memory\nUse cudaMalloc and cudaMemcpy.",
                              runtime->profile.name);
    return allocate(runtime, pointer, ALLOCATION_MANAGED, bytes);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    (void)flags;
    RETURN_FROM_CALL(allocate_managed(runtime, pointer, bytes));
}

static cudaError_t allocate_pinned(Runtime *runtime, void **pointer, size_t bytes, unsigned flags) {
    cudaError_t error = allocate(runtime, pointer, ALLOCATION_PINNED, bytes);
    if (error == cudaSuccess && bytes > 0)
        heap_find(runtime->heap, (uintptr_t)*pointer)->is_mapped =
            (flags & cudaHostAllocMapped) && runtime->profile.maps_host_memory;
    return error;
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
    RETURN_FROM_CALL(allocate_pinned(runtime, pointer, bytes, cudaHostAllocDefault));
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    RETURN_FROM_CALL(allocate_pinned(runtime, pointer, bytes, flags));
}

static cudaError_t pin(Runtime *runtime, void *start, size_t bytes, unsigned flags) {
    Heap *heap = runtime->heap;
    uint64_t address = (uintptr_t)start;
    if (start == NULL || bytes == 0)
        return report_invalid(runtime, "it was given no memory to pin");
    bool is_taken = heap_nearest(heap, address) != NULL;
    for (size_t i = 0; i < heap->host.count; i++)
        is_taken |= heap->host.items[i]->address - address < bytes;
    if (is_taken)
        return report_failure(runtime, "failed-call", cudaErrorHostMemoryAlreadyRegistered,
                              "CUDA already knows some of this memory\nRegister only ordinary host "
                              "memory, and only once.");
    Allocation *allocation = heap_register(heap, start, bytes);
    if (allocation == NULL)
        return refuse(runtime, ALLOCATION_PINNED, bytes);
    allocation->is_mapped = (flags & cudaHostRegisterMapped) && runtime->profile.maps_host_memory;
    admit(runtime, allocation);
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *start, size_t bytes, unsigned flags) {
    RETURN_FROM_CALL(pin(runtime, start, bytes, flags));
}

static void release(Runtime *runtime, Allocation *allocation) {
    if (allocation->on_host) {
        model_remove_host_range(runtime->model, allocation->address);
    } else {
        runtime->used_bytes -= allocation->bytes;
        model_device_bytes(runtime->model, -(int64_t)allocation->bytes);
    }
    allocation->freed_at = runtime->call.stack;
    if (runtime->checks != NULL)
        checks_release(runtime->checks, allocation);
    heap_release(runtime->heap, allocation);
}

static bool is_released_as(const Allocation *allocation, AllocationKind kind) {
    return allocation->kind == kind ||
           (allocation->kind == ALLOCATION_MANAGED && kind == ALLOCATION_DEVICE);
}

static cudaError_t explain_wrong_free(Runtime *runtime, const Allocation *near, uint64_t address,
                                      AllocationKind kind) {
    cudaError_t error =
        kind == ALLOCATION_REGISTERED ? cudaErrorHostMemoryNotRegistered : cudaErrorInvalidValue;
    if (near == NULL)
        return report_failure(
            runtime, "wrong-free", error,
            "CUDA did not allocate this memory\nWhat malloc gave goes to free, "
            "and a declared array is never freed. Pass the pointer itself, not its address.");
    Phrase what = phrase_allocation(runtime, near);
    if (near->is_variable)
        return report_failure(runtime, "wrong-free", error,
                              "it was given %s\nA declared variable is never freed.", what.chars);
    if (near->freed)
        return report_failure(runtime, "double-free", error,
                              "%s has already freed %s\nFree each allocation once. Setting the "
                              "pointer to NULL afterwards makes a second free harmless.",
                              phrase_line(runtime, &near->freed_at).chars, what.chars);
    if (!is_released_as(near, kind))
        return report_failure(runtime, "wrong-free", error,
                              "it was given %s\nThat memory is released by %s.", what.chars,
                              releasers[near->kind]);
    return report_failure(runtime, "wrong-free", error,
                          "its pointer is at byte %lld of %s\nFree the very pointer that you were "
                          "given, not one that has been moved.",
                          (long long)(address - near->address), what.chars);
}

// `kind` is what the call is meant for. Freeing waits for the device, since work may use the
// memory.
static cudaError_t give_back(Runtime *runtime, void *pointer, AllocationKind kind) {
    if (pointer == NULL)
        return cudaSuccess;
    uint64_t address = (uintptr_t)pointer;
    Allocation *near = heap_nearest(runtime->heap, address);
    if (near == NULL || near->address != address || near->freed || near->is_variable ||
        !is_released_as(near, kind))
        return explain_wrong_free(runtime, near, address, kind);
    cudaError_t error = queue_wait_for_all(runtime);
    if (error == cudaSuccess)
        release(runtime, near);
    return error;
}

cudaError_t cudaFree(void *pointer) {
    RETURN_FROM_CALL(give_back(runtime, pointer, ALLOCATION_DEVICE));
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    (void)stream;
    RETURN_FROM_CALL(give_back(runtime, pointer, ALLOCATION_DEVICE));
}

cudaError_t cudaFreeHost(void *pointer) {
    RETURN_FROM_CALL(give_back(runtime, pointer, ALLOCATION_PINNED));
}

cudaError_t cudaHostUnregister(void *pointer) {
    RETURN_FROM_CALL(give_back(runtime, pointer, ALLOCATION_REGISTERED));
}

static cudaError_t tell_memory(Runtime *runtime, size_t *free, size_t *total) {
    model_count(runtime->model, CALL_MEMORY_QUERIES, 1);
    if (free != NULL)
        *free = free_bytes(runtime);
    if (total != NULL)
        *total = runtime->profile.global_bytes;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    RETURN_FROM_CALL(tell_memory(runtime, free, total));
}

static bool is_held(const Allocation *allocation) {
    return !allocation->freed && !allocation->is_variable;
}

void allocate_report_leaks(Runtime *runtime, size_t first_id) {
    for (size_t id = first_id; id < runtime->heap->count; id++) {
        const Allocation *allocation = runtime->heap->all[id];
        if (is_held(allocation))
            report(runtime, &(Report){.kind = "leak", .at = &allocation->made_at},
                   "the %zu bytes allocated here are never freed\n"
                   "They stay taken until the program ends, so code that runs again and again runs "
                   "out of memory. Call %s on every way out, early returns after an error too.",
                   allocation->bytes, releasers[allocation->kind]);
    }
}

void allocate_release_from(Runtime *runtime, size_t first_id) {
    for (size_t id = first_id; id < runtime->heap->count; id++)
        if (is_held(runtime->heap->all[id]))
            release(runtime, runtime->heap->all[id]);
}
