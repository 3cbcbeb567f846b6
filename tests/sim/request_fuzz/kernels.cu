// The program whose kernels and variables the fake client registers. It is never linked.
#include <stdio.h>

__device__ int total = 3;
__constant__ int weights[4];
__managed__ int launches;

extern "C" __global__ void add(int *out, const int *in, long index) {
    extern __shared__ int tile[];
    out[threadIdx.x] = in[blockIdx.x] + total + weights[threadIdx.x % 4];
    if (index % 4 == 1)
        tile[threadIdx.x] = out[index / 4];
    if (index % 4 == 2 && threadIdx.x == 0)
        printf("%d %s\n", launches++, (const char *)in);
}
