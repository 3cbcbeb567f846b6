// Calls your function: for the grader if GRADING is defined, and otherwise to show it at work.
#include "sparse.h"

#ifndef GRADING
#define DEMO_SCALED
#endif
#include "../../common/demo/gpu.cuh"

#ifdef GRADING
#include "../../common/harness/driver.h"

void driver_call(const Call *call) {
    Matrix matrix = {(int)call_integer(call, "rows"), (int)call_integer(call, "entries"),
                     (int *)call_array(call, "row_starts"), (int *)call_array(call, "columns"),
                     (float *)call_array(call, "values")};
    call_return_error(call, sparse_multiply(matrix, (float *)call_array(call, "x"),
                                            (float *)call_array(call, "y"),
                                            (int *)call_array(call, "scratch")));
}

#else
enum { ROWS = DEMO_SIZE(1 << 19, 1 << 13), MEAN_LENGTH = 32, ENTRIES = ROWS * MEAN_LENGTH };
enum { LONG_LENGTH = 1 << 16, LONG_SHARE = LONG_LENGTH / MEAN_LENGTH };

typedef struct {
    Matrix matrix;
    int *row_starts, *scratch;
    float *x, *y;
} Job;

// Three ways to divide the same entries into rows.
static int even_length(int) {
    return MEAN_LENGTH;
}

static int ragged_length(int row) {
    return row % 16 == 0 ? 16 * MEAN_LENGTH - 15 * 8 : 8;
}

static int lopsided_length(int row) {
    return row == 0 ? LONG_LENGTH : row < LONG_SHARE ? 0 : MEAN_LENGTH;
}

static void multiply(void *context) {
    Job *job = (Job *)context;
    DEMO_CHECK(sparse_multiply(job->matrix, job->x, job->y, job->scratch));
}

// Every value and all of x are 1, so a row's result is its length.
static void try_rows(Job *job, const char *name, int (*length)(int row)) {
    static int starts[ROWS + 1];
    static float y[ROWS];
    for (int row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + length(row);
    DEMO_CHECK(cudaMemcpy(job->row_starts, starts, sizeof starts, cudaMemcpyHostToDevice));
    double seconds = demo_seconds(multiply, job);
    DEMO_CHECK(cudaMemcpy(y, job->y, sizeof y, cudaMemcpyDeviceToHost));
    int wrong = 0;
    for (int row = 0; row < ROWS; row++)
        wrong += y[row] != length(row);
    printf("%-26s %8.3f %8.1f %11d\n", name, seconds * 1e3,
           (8.0 * ENTRIES + 12.0 * ROWS) / seconds / 1e9, wrong);
}

int main(void) {
    static int columns[ENTRIES];
    static float ones[ENTRIES];
    for (int k = 0; k < ENTRIES; k++) {
        columns[k] = (k / MEAN_LENGTH + k % MEAN_LENGTH * 7) % ROWS;
        ones[k] = 1;
    }
    int *row_starts = (int *)demo_device_array(NULL, (ROWS + 1) * sizeof(int));
    Job job = {{ROWS, ENTRIES, row_starts, (int *)demo_device_array(columns, sizeof columns),
                (float *)demo_device_array(ones, sizeof ones)},
               row_starts,
               (int *)demo_device_array(NULL, sparse_scratch_count(ENTRIES) * sizeof(int)),
               (float *)demo_device_array(ones, ROWS * sizeof(float)),
               (float *)demo_device_array(NULL, ROWS * sizeof(float))};
    demo_name_device();
    printf("%d entries in %d rows, %s times\n", ENTRIES, ROWS, DEMO_CLOCK);
    printf("%-26s %8s %8s %11s\n", "lengths of rows", "ms", "GB/s", "wrong rows");
    try_rows(&job, "all 32", even_length);
    try_rows(&job, "8, but every 16th is 392", ragged_length);
    try_rows(&job, "32, but one is 65536", lopsided_length);
    DEMO_CHECK(cudaFree((void *)job.matrix.columns));
    DEMO_CHECK(cudaFree((void *)job.matrix.values));
    DEMO_CHECK(cudaFree(job.row_starts));
    DEMO_CHECK(cudaFree(job.scratch));
    DEMO_CHECK(cudaFree(job.x));
    DEMO_CHECK(cudaFree(job.y));
    return 0;
}
#endif
