// The device of a CUDA chapter: a real GPU. On the simulator, common/sim/harness is used instead.
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#include "common/harness/device.h"

static cudaEvent_t clock_started, clock_stopped;

// Keeps the first error, and returns whether this was one.
static bool failed(cudaError_t error, Reply *reply) {
    if (error != cudaSuccess && reply->error[0] == '\0')
        reply_set_error(reply, cudaGetErrorString(error), cudaGetErrorName(error));
    return error != cudaSuccess;
}

void device_start(Reply *reply) {
    reply->set_up_failed = failed(cudaFree(NULL), reply);
    cudaGetLastError();
}

void *device_allocate(Place place, size_t bytes, Reply *reply) {
    void *address = NULL;
    cudaError_t error = cudaSuccess;
    if (place == ON_HOST) {
        address = malloc(bytes);
        error = address == NULL ? cudaErrorMemoryAllocation : cudaSuccess;
    } else if (bytes > 0) {
        error = place == ON_DEVICE   ? cudaMalloc(&address, bytes)
                : place == ON_PINNED ? cudaMallocHost(&address, bytes)
                                     : cudaMallocManaged(&address, bytes, cudaMemAttachGlobal);
    }
    reply->set_up_failed |= failed(error, reply);
    return address;
}

void device_release(Place place, void *address) {
    if (place == ON_HOST)
        free(address);
    else if (address != NULL && place == ON_PINNED)
        cudaFreeHost(address);
    else if (address != NULL)
        cudaFree(address);
}

void device_fill(Place place, void *array, const void *from, size_t bytes, Reply *reply) {
    if (bytes > 0 && place != ON_DEVICE)
        memcpy(array, from, bytes);
    else if (bytes > 0)
        reply->set_up_failed |=
            failed(cudaMemcpy(array, from, bytes, cudaMemcpyHostToDevice), reply);
}

void device_read(Place place, const void *array, void *to, size_t bytes, Reply *reply) {
    if (bytes > 0 && place != ON_DEVICE)
        memcpy(to, array, bytes);
    else if (bytes > 0)
        reply->device_failed |= failed(cudaMemcpy(to, array, bytes, cudaMemcpyDeviceToHost), reply);
}

void device_queue_copy(void *to, const void *from, size_t bytes) {
    if (bytes > 0)
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, NULL);
}

void device_wait(Reply *reply) {

    cudaError_t uncollected = cudaGetLastError();
    cudaError_t error = cudaDeviceSynchronize();
    cudaGetLastError();
    reply->device_failed |= failed(error, reply);
    failed(uncollected, reply);
}

void device_start_clock(void) {
    if (clock_started == NULL) {
        cudaEventCreate(&clock_started);
        cudaEventCreate(&clock_stopped);
    }
    cudaEventRecord(clock_started, NULL);
}

void device_stop_clock(Reply *reply) {
    device_wait(reply); // First, because an event does not wait for a non-blocking stream.
    cudaEventRecord(clock_stopped, NULL);
    cudaEventSynchronize(clock_stopped);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, clock_started, clock_stopped);
    reply->event_seconds = milliseconds / 1000.0;
}
