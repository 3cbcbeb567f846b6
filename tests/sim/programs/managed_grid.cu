// Many blocks update one array of managed memory, which the host then reads.
#include <stdio.h>

enum { BLOCKS = 2048, THREADS = 128, COUNT = BLOCKS * THREADS };

__global__ void triple(int *values) {
    values[blockIdx.x * THREADS + threadIdx.x] *= 3;
}

int main(void) {
    int *values, wrong = 0;
    if (cudaMallocManaged(&values, COUNT * sizeof *values) != cudaSuccess)
        return 1;
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    triple<<<BLOCKS, THREADS>>>(values);
    cudaDeviceSynchronize();
    for (int i = 0; i < COUNT; i++)
        wrong += values[i] != 3 * i;
    printf("%d wrong\n", wrong);
    return cudaFree(values);
}
