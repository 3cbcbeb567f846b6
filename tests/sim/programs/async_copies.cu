// Each interface for asynchronous copies, and a kernel that uses none. Usage: async_copies KERNEL
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
#include <string.h>

enum { N = 32 };

__device__ __noinline__ void fetch(float *to, const float *from) {
    __pipeline_memcpy_async(to, from, sizeof(float)); // primitive
}

__global__ void primitive(float *data) {
    __shared__ float tile[N];
    fetch(&tile[threadIdx.x], &data[threadIdx.x]);
    __syncthreads();
    data[threadIdx.x] = tile[N - 1 - threadIdx.x];
}

__global__ void group(float *data) {
    __shared__ float tile[N];
    auto block = cooperative_groups::this_thread_block();
    cooperative_groups::memcpy_async(block, tile, data, sizeof tile); // group
    block.sync();
    data[threadIdx.x] = tile[N - 1 - threadIdx.x];
}

__global__ void pipeline(float *data) {
    __shared__ float tile[N];
    auto stages = cuda::make_pipeline();
    cuda::memcpy_async(&tile[threadIdx.x], &data[threadIdx.x], sizeof(float), stages);
    __syncthreads();
    data[threadIdx.x] = tile[N - 1 - threadIdx.x];
}

// This mentions __pipeline_memcpy_async, and uses cooperative groups for a barrier only.
__global__ void plain(float *data) {
    __shared__ float tile[N];
    tile[threadIdx.x] = data[threadIdx.x];
    cooperative_groups::this_thread_block().sync();
    data[threadIdx.x] = tile[N - 1 - threadIdx.x];
}

int main(int count, char **arguments) {
    const char *name = count == 2 ? arguments[1] : "";
    auto kernel = strcmp(name, "primitive") == 0  ? primitive
                  : strcmp(name, "group") == 0    ? group
                  : strcmp(name, "pipeline") == 0 ? pipeline
                                                  : plain;
    float *data;
    cudaMalloc(&data, N * sizeof(float));
    cudaMemset(data, 0, N * sizeof(float));
    kernel<<<1, N>>>(data);
    return cudaFree(data) != cudaSuccess;
}
