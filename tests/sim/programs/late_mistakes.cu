// Mistakes that only late blocks make.
#include <stdio.h>

enum { BLOCKS = 1000, THREADS = 128, COUNT = BLOCKS * THREADS };

__global__ void reverse(const float *in, float *out, float *total, int *marks) {
    __shared__ float tile[THREADS];
    int t = threadIdx.x, block = blockIdx.x, i = block * THREADS + t;
    tile[t] = in[i];
    if (block != 300)
        __syncthreads();
    float value = tile[THREADS - 1 - t]; // shared-race
    out[i] = value;
    if (t != 0)
        return;
    atomicAdd(total, value);
    if (block == 400 || block == 500)
        marks[0] = block; // global-race
    if (block == 600 || block == 700)
        marks[1] = 1; // same-value
    if (block == 800)
        out[i] = marks[2]; // unwritten-read
    if (block == 850)
        marks[3] = 1; // out-of-bounds
    if (block == 900)
        printf("block %d speaks\n", block);
}

int main() {
    float *in, *out, *total;
    int *marks;
    cudaMallocManaged(&in, COUNT * sizeof(float));
    cudaMallocManaged(&total, sizeof(float));
    cudaMalloc(&out, COUNT * sizeof(float));
    cudaMalloc(&marks, 3 * sizeof(int));
    for (int i = 0; i < COUNT; i++)
        in[i] = 1.0f / (1 + i % 1001);
    *total = 0;
    reverse<<<BLOCKS, THREADS>>>(in, out, total, marks);
    cudaDeviceSynchronize();
    printf("%a\n", *total);
    cudaFree(in);
    cudaFree(total);
    cudaFree(out);
    cudaFree(marks);
}
