// For `workbook doctor`: does a kernel run?
#include <stdio.h>

__device__ int threads;

__global__ void count_threads(void) {
    atomicAdd(&threads, 1);
}

int main(void) {
    int counted = 0;
    count_threads<<<2, 32>>>();
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
        error = cudaMemcpyFromSymbol(&counted, threads, sizeof counted);
    printf("%d threads ran: %s\n", counted, cudaGetErrorString(error));
    return error != cudaSuccess;
}
