// Chapter 30, further: every block takes the same number of entries, whichever rows they are in.
#include "sparse.h"

enum { BLOCK_THREADS = 256, BATCH = 6, TILE_ENTRIES = BLOCK_THREADS * BATCH, WARP_LANES = 32 };
#define ALL_LANES 0xffffffff

// A thread for each row. It notes the tiles that begin in its row, and clears its y unless one
// tile holds the whole row and so can simply store the sum.
__global__ void mark_kernel(Matrix matrix, float *y, int *first_rows, int tiles) {
    int row = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (row >= matrix.rows)
        return;
    int start = matrix.row_starts[row], end = matrix.row_starts[row + 1];
    if (start == end || start / TILE_ENTRIES != (end - 1) / TILE_ENTRIES)
        y[row] = 0;
    for (int tile = (start + TILE_ENTRIES - 1) / TILE_ENTRIES; tile * TILE_ENTRIES < end; tile++)
        first_rows[tile] = row;
    if (row == matrix.rows - 1)
        first_rows[tiles] = row; // Closes the last tile.
}

// No row is looked at, so every lane is busy and every load of the matrix is coalesced. __ldcs
// says that a value is wanted only once, which leaves more of the caches to x.
__device__ void multiply_tile(Matrix matrix, const float *x, int tile_start, float *products) {
    int columns[BATCH];
    float values[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        int k = tile_start + i * BLOCK_THREADS + threadIdx.x;
        columns[i] = k < matrix.entries ? __ldcs(&matrix.columns[k]) : 0;
        values[i] = k < matrix.entries ? __ldcs(&matrix.values[k]) : 0;
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++)
        products[i * BLOCK_THREADS + threadIdx.x] = values[i] * __ldg(&x[columns[i]]);
}

// Where a row starts and ends, counted from the tile's start. Either may lie outside the tile.
typedef struct {
    int start, end;
} Span;

// Lanes past the tile's last row take an empty one, because the shuffles need them.
__device__ Span span_of(Matrix matrix, int row, int last_row, int tile_start) {
    if (row > last_row)
        return Span{0, 0};
    return Span{matrix.row_starts[row] - tile_start, matrix.row_starts[row + 1] - tile_start};
}

// Every lane of the warp must call this. A group of `lanes` adds up the tile's part of one row.
__device__ void add_row(const float *products, Span span, int lanes, float *y, int row) {
    int lane = threadIdx.x & (lanes - 1);
    int start = max(span.start, 0), end = min(span.end, (int)TILE_ENTRIES);
    float sum = 0;
    for (int k = start + lane; k < end; k += lanes)
        sum += products[k];
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(ALL_LANES, sum, distance);
    if (lane != 0 || start >= end)
        return;
    if (start == span.start && end == span.end)
        y[row] = sum;
    else
        atomicAdd(&y[row], sum); // Other tiles have the rest of the row.
}

__global__ void tiles_kernel(Matrix matrix, const float *x, float *y, const int *first_rows) {
    __shared__ float products[TILE_ENTRIES];
    int tile_start = blockIdx.x * TILE_ENTRIES;
    int first_row = first_rows[blockIdx.x], last_row = first_rows[blockIdx.x + 1];
    multiply_tile(matrix, x, tile_start, products);

    // The fewer rows the tile has, the more lanes each gets.
    int lanes = WARP_LANES, groups = BLOCK_THREADS / WARP_LANES;
    while (lanes > 1 && groups <= last_row - first_row) {
        lanes /= 2;
        groups *= 2;
    }
    int group = threadIdx.x * groups / BLOCK_THREADS;
    Span span = span_of(matrix, first_row + group, last_row, tile_start);
    __syncthreads(); // A row's products come from many threads.
    for (int row = first_row; row <= last_row; row += groups) {
        add_row(products, span, lanes, y, row + group);
        span = span_of(matrix, row + groups + group, last_row, tile_start);
    }
}

cudaError_t sparse_multiply(Matrix matrix, const float *x, float *y, int *scratch) {
    int tiles = (matrix.entries + TILE_ENTRIES - 1) / TILE_ENTRIES;
    int blocks = (matrix.rows + BLOCK_THREADS - 1) / BLOCK_THREADS;
    mark_kernel<<<blocks, BLOCK_THREADS>>>(matrix, y, scratch, tiles);
    if (tiles > 0)
        tiles_kernel<<<tiles, BLOCK_THREADS>>>(matrix, x, y, scratch);
    return cudaGetLastError();
}
