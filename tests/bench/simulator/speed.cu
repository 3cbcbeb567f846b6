// One workload of `make bench-sim`, chosen by name. Prints the best seconds of the kernel and
// of plain C loops that do the same work, and fails if their answers differ.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { SIDE = 256, TILE = 16, COUNT = 1 << 20, BLOCK = 256, REPEATS = 5 };

// tests/bench/simulator/multiply.cl is the same kernel in OpenCL.
__global__ void multiply(const float *a, const float *b, float *c, int n) {
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        tile_a[y][x] = a[row * n + start + x];
        tile_b[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

__global__ void reduce(const float *a, const float *b, float *c, int n) {
    __shared__ float sums[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    sums[t] = i < n ? a[i] * b[i] : 0;
    for (int half = BLOCK / 2; half >= 32; half /= 2) {
        __syncthreads();
        if (t < half)
            sums[t] += sums[t + half];
    }
    if (t >= 32)
        return;
    float sum = sums[t];
    for (int half = 16; half > 0; half /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, half);
    if (t == 0)
        c[blockIdx.x] = sum;
}

static void multiply_loops(const float *a, const float *b, float *c, int n) {
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[row * n + k] * b[k * n + column];
            c[row * n + column] = sum;
        }
    }
}

static void add_loops(const float *a, const float *b, float *c, int n) {
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}

static void reduce_loops(const float *a, const float *b, float *c, int n) {
    for (int start = 0; start < n; start += BLOCK) {
        float sum = 0;
        for (int i = start; i < start + BLOCK; i++)
            sum += a[i] * b[i];
        c[start / BLOCK] = sum;
    }
}

typedef void Function(const float *a, const float *b, float *c, int n);

struct Workload {
    const char *name;
    Function *kernel, *loops;
    dim3 grid, block;
    int n, results;
};

static double seconds() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static float a[COUNT], b[COUNT], expected[COUNT], got[COUNT];

static bool measure(const Workload *work) {
    for (int i = 0; i < COUNT; i++) { // Small whole numbers add up exactly in any order.
        a[i] = i % 7;
        b[i] = i % 5;
    }
    float *device_a, *device_b, *device_c;
    cudaMalloc(&device_a, sizeof a);
    cudaMalloc(&device_b, sizeof b);
    cudaMalloc(&device_c, sizeof got);
    cudaMemcpy(device_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(device_b, b, sizeof b, cudaMemcpyHostToDevice);
    double kernel = INFINITY, loops = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        double start = seconds();
        work->kernel<<<work->grid, work->block>>>(device_a, device_b, device_c, work->n);
        cudaDeviceSynchronize();
        double middle = seconds();
        work->loops(a, b, expected, work->n);
        kernel = fmin(kernel, middle - start);
        loops = fmin(loops, seconds() - middle);
    }
    cudaMemcpy(got, device_c, work->results * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(device_a);
    cudaFree(device_b);
    cudaFree(device_c);
    printf("%g %g\n", kernel, loops);
    return memcmp(got, expected, work->results * sizeof(float)) == 0;
}

int main(int count, char **words) {
    const Workload workloads[] = {
        {"multiply", multiply, multiply_loops, dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE),
         SIDE, SIDE * SIDE},
        {"add", add, add_loops, COUNT / BLOCK, BLOCK, COUNT, COUNT},
        {"reduce", reduce, reduce_loops, COUNT / BLOCK, BLOCK, COUNT, COUNT / BLOCK},
    };
    for (const Workload &work : workloads)
        if (count == 2 && strcmp(words[1], work.name) == 0)
            return !measure(&work);
    fputs("Usage: speed multiply|add|reduce\n", stderr);
    return 2;
}
