// Correct uses of the runtime API, each of which prints what it got. Usage: host_api CASE
#include <atomic>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sim/programs/server_process.cuh"

enum { N = 256, BYTES = N * sizeof(int) };

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int total = 100;
__managed__ int launches = 5;

extern "C" __global__ void weigh(void) {
    total += weights[0] + weights[3];
    launches++;
}

__global__ void twice(int *data) {
    data[blockIdx.x * blockDim.x + threadIdx.x] *= 2; // twice
}

__global__ void add(const int *a, const int *b, int *sum, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        sum[i] = a[i] + b[i];
}

static void count_up(int *data, int n) {
    for (int i = 0; i < n; i++)
        data[i] = i;
}

static void symbols(void) {
    int ten = 10, result;
    weigh<<<1, 1>>>();
    cudaMemcpyToSymbol(weights, &ten, sizeof ten, 3 * sizeof(int));
    weigh<<<1, 1>>>();
    cudaMemcpyFromSymbol(&result, total, sizeof result);
    printf("%d %d", result, launches);
    cudaDeviceReset();
    cudaMemcpyFromSymbol(&result, total, sizeof result);
    printf(" %d\n", result);
}

static void pitched(void) {
    int in[3][5], out[3][5], *rows;
    size_t pitch;
    count_up(in[0], 15);
    cudaMallocPitch(&rows, &pitch, sizeof in[0], 3);
    cudaMemcpy2D(rows, pitch, in, sizeof in[0], sizeof in[0], 3, cudaMemcpyHostToDevice);
    cudaMemset2D(rows, pitch, 0, sizeof(int), 3);
    twice<<<1, 5>>>((int *)((char *)rows + 2 * pitch));
    cudaMemcpy2D(out, sizeof out[0], rows, pitch, sizeof out[0], 3, cudaMemcpyDeviceToHost);
    printf("%zu %d %d %d\n", pitch, out[1][0], out[1][4], out[2][4]);
    cudaFree(rows);
}

static void boxes(void) {
    int in[2][3][4], out[2][3][4];
    count_up(in[0][0], 24);
    cudaMemcpy3DParms there = {}, back = {};
    there.extent = back.extent = make_cudaExtent(sizeof in[0][0], 3, 2);
    there.kind = back.kind = cudaMemcpyDefault;
    cudaMalloc3D(&there.dstPtr, there.extent);
    there.srcPtr = make_cudaPitchedPtr(in, sizeof in[0][0], 4, 3);
    back.srcPtr = there.dstPtr;
    back.dstPtr = make_cudaPitchedPtr(out, sizeof out[0][0], 4, 3);
    cudaMemcpy3D(&there);
    cudaMemset3D(there.dstPtr, 0, make_cudaExtent(sizeof(int), 3, 2));
    cudaMemcpy3D(&back);
    printf("%d %d\n", out[1][2][0], out[1][2][3]);
    cudaFree(there.dstPtr.ptr);
}

static void mapped(void) {
    int *pinned, *seen, *plain = (int *)malloc(BYTES);
    cudaHostAlloc(&pinned, BYTES, cudaHostAllocMapped);
    cudaHostRegister(plain, BYTES, cudaHostRegisterMapped);
    int *arrays[] = {pinned, plain};
    for (int *array : arrays) {
        count_up(array, N);
        cudaHostGetDevicePointer(&seen, array, 0);
        twice<<<1, N>>>(seen);
        twice<<<1, N>>>(seen);
    }
    cudaDeviceSynchronize();
    printf("%d %d\n", pinned[N - 1], plain[N - 1]);
    cudaFreeHost(pinned);
    cudaHostUnregister(plain);
    free(plain);
}

static void print_last(void *data) {
    printf("%d\n", ((int *)data)[4 * N - 1]);
}

// The host fills each chunk while the chunks before it, in the same page, are on their way.
static void pipeline(void) {
    int *pinned, *device;
    cudaMallocHost(&pinned, 4 * BYTES);
    cudaMalloc(&device, 4 * BYTES);
    cudaStream_t streams[4];
    for (int i = 0; i < 4; i++) {
        cudaStreamCreate(&streams[i]);
        count_up(pinned + i * N, N);
        cudaMemcpyAsync(device + i * N, pinned + i * N, BYTES, cudaMemcpyHostToDevice, streams[i]);
        twice<<<1, N, 0, streams[i]>>>(device + i * N);
        cudaMemcpyAsync(pinned + i * N, device + i * N, BYTES, cudaMemcpyDeviceToHost, streams[i]);
    }
    cudaLaunchHostFunc(streams[3], print_last, pinned);
    for (int i = 0; i < 4; i++) {
        cudaStreamSynchronize(streams[i]);
        printf("%d ", pinned[i * N + i]);
        cudaStreamDestroy(streams[i]);
    }
    cudaFree(device);
    cudaFreeHost(pinned);
}

static std::atomic<bool> is_open;

static void fill_when_open(void *pinned) {
    while (!is_open)
        sched_yield();
    count_up((int *)pinned, N);
}

// The host function ends only after its caller has gone on, and the next copy needs its result.
static void gate(void) {
    int *pinned, *device, last = 0;
    cudaMallocHost(&pinned, BYTES);
    cudaMalloc(&device, BYTES);
    cudaLaunchHostFunc(0, fill_when_open, pinned);
    is_open = true;
    cudaMemcpyAsync(device, pinned, BYTES, cudaMemcpyHostToDevice, 0);
    cudaMemcpy(&last, device + N - 1, sizeof last, cudaMemcpyDeviceToHost);
    printf("%d\n", last);
    cudaFree(device);
    cudaFreeHost(pinned);
}

static void pool(void) {
    cudaMemPool_t pool;
    uint64_t threshold = UINT64_MAX;
    int *device, last = 0;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold);
    cudaMallocFromPoolAsync(&device, BYTES, pool, 0);
    cudaMemsetAsync(device, 1, BYTES, 0);
    cudaMemcpy(&last, device + N - 1, 1, cudaMemcpyDefault);
    cudaFreeAsync(device, 0);
    printf("%d %s\n", last, cudaGetErrorName(cudaGetLastError()));
}

// As on an H100, this copy has ended when the call returns.
static void pinned_to_pinned(void) {
    int *pinned;
    cudaMallocHost(&pinned, 2 * BYTES);
    count_up(pinned, N);
    cudaMemcpyAsync(pinned + N, pinned, BYTES, cudaMemcpyHostToHost, 0);
    printf("%d\n", pinned[2 * N - 1]);
    cudaFreeHost(pinned);
}

// Everything is made and destroyed again each time round.
static void churn(void) {
    int sum = 0;
    for (int i = 0; i < 2000; i++) {
        int *pinned, *device, one = 1;
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cudaMallocHost(&pinned, sizeof one);
        cudaMalloc(&device, sizeof one);
        cudaMemcpy(device, &one, sizeof one, cudaMemcpyHostToDevice);
        twice<<<1, 1, 0, stream>>>(device);
        cudaMemcpyAsync(pinned, device, sizeof one, cudaMemcpyDeviceToHost, stream);
        cudaStreamDestroy(stream);
        cudaFree(device);
        sum += *pinned;
        cudaFreeHost(pinned);
    }
    printf("%d\n", sum);
}

static void *double_alone(void *result) {
    int *data;
    cudaMallocManaged(&data, BYTES);
    count_up(data, N);
#if CUDART_VERSION >= 13000
    cudaMemPrefetchAsync(data, BYTES, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0,
                         cudaStreamPerThread);
#else
    cudaMemPrefetchAsync(data, BYTES, 0, cudaStreamPerThread);
#endif
    for (int i = 0; i < 10; i++)
        twice<<<1, N, 0, cudaStreamPerThread>>>(data);
    cudaStreamSynchronize(cudaStreamPerThread);
    *(int *)result = data[3];
    cudaFree(data);
    return NULL;
}

static void threads(void) {
    pthread_t threads[3];
    int results[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, double_alone, &results[i]);
    for (int i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
        printf("%d ", results[i]);
    }
}

static void device(void) {
    int count = -1, blocks, grid, block;
    if (cudaGetDeviceCount(&count) != cudaSuccess) {
        printf("%d: %s\n", count, cudaGetErrorString(cudaGetLastError()));
        return;
    }
    cudaDeviceProp properties;
    size_t free_bytes, total_bytes;
    cudaGetDeviceProperties(&properties, 0);
    cudaMemGetInfo(&free_bytes, &total_bytes);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, twice, 256, 0);
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, twice);
    printf("%s: %zu bytes, %d threads, %d blocks of 256\n", properties.name, free_bytes,
           properties.maxThreadsPerBlock, blocks);
    if (properties.major > 1)
        printf("best %d x %d\n", grid, block);
}

static void registers(void) {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, weigh);
    printf("Used %d registers", attributes.numRegs);
}

static void lazy(void) {
    size_t bytes = (size_t)70 << 30;
    char *large;
    int last = 21;
    cudaMalloc(&large, bytes);
    int *end = (int *)(large + bytes) - 1;
    cudaMemcpy(end, &last, sizeof last, cudaMemcpyHostToDevice);
    twice<<<1, 1>>>(end);
    cudaMemcpy(&last, end, sizeof last, cudaMemcpyDeviceToHost);
    long kib = peak_kib_of(getpid()) + peak_kib_of(find_server());
    // qemu-user keeps 24 bytes of its own for each page that is mapped, in each of two processes.
    long emulator_kib = getenv("UNDER_QEMU") != NULL ? 2 * 24 * (bytes / 4096) / 1024 : 0;
    printf("%d in %s\n", last,
           kib - emulator_kib < 200 << 10 ? "under 200 MiB" : "too much memory");
    cudaFree(large);
}

// Three arrays of 128 MiB, and no result tested.
static void oversized(void) {
    size_t n = 512 * 65535, bytes = n * sizeof(int);
    int *a, *b, *sum, first = 1, result = 0;
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes); // second-array
    cudaMalloc(&sum, bytes);
    cudaMemcpy(a, &first, sizeof first, cudaMemcpyHostToDevice);
    add<<<65535, 512>>>(a, b, sum, n); // oversized-launch
    cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
    printf("%d\n", result);
}

#define CASE(name)                                                                                 \
    { #name, name }
static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {CASE(symbols),   CASE(pitched), CASE(boxes),  CASE(mapped),          CASE(pipeline),
             CASE(threads),   CASE(churn),   CASE(device), CASE(registers),       CASE(lazy),
             CASE(oversized), CASE(gate),    CASE(pool),   CASE(pinned_to_pinned)};

int main(int count, char **arguments) {
    for (const auto &one : cases)
        if (count == 2 && strcmp(arguments[1], one.name) == 0)
            one.run();
    return 0;
}
