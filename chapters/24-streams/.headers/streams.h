// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

typedef struct {
    const float *in;               // The samples, in host memory.
    float *out;                    // The results, in host memory.
    float *device_in, *device_out; // Room for n floats each, in device memory.
    int n, rounds;
} Job;

// Host memory for n floats, fit for copies that overlap other work.
cudaError_t samples_new(float **samples, int n);
void samples_free(float *samples);

// Queues the kernel that works out results first to first + count - 1. It reads those samples, and
// the one before them.
cudaError_t queue_settle(const float *in, float *out, int first, int count, int rounds,
                         cudaStream_t stream);

// Both fill `out`, and return the first error that CUDA reported.
cudaError_t settle_streamed(Job job);
cudaError_t settle_managed(const float *in, float *out, int n, int rounds);

// Queues a move of managed memory to the GPU. The call's arguments changed in CUDA 13, and some
// systems, Windows among them, move everything at each launch and refuse to be asked.
static inline cudaError_t prefetch_to_gpu(const void *managed, size_t bytes, cudaStream_t stream) {
    int device = 0, can_prefetch = 0;
    cudaError_t error = cudaGetDevice(&device);
    if (error == cudaSuccess)
        error = cudaDeviceGetAttribute(&can_prefetch, cudaDevAttrConcurrentManagedAccess, device);
    if (error != cudaSuccess || !can_prefetch)
        return error;
#if CUDART_VERSION >= 13000
    cudaMemLocation place = {};
    place.type = cudaMemLocationTypeDevice;
    place.id = device;
    return cudaMemPrefetchAsync(managed, bytes, place, 0, stream);
#else
    return cudaMemPrefetchAsync(managed, bytes, device, stream);
#endif
}
