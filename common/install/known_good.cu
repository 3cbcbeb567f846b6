// A toolkit counts as working only if it compiles this file with the machine's gcc and glibc.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

__global__ void invert_roots(float *values) {
    values[threadIdx.x] = rsqrtf(values[threadIdx.x]);
}

int main(void) {
    float *values;
    if (cudaMalloc(&values, 32 * sizeof *values) == cudaSuccess)
        invert_roots<<<1, 32>>>(values);
    puts(cudaGetErrorString(cudaGetLastError()));
    return EXIT_SUCCESS;
}
