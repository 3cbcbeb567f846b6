// Calls your function: for the grader if GRADING is defined, and otherwise to show it at work.
#include "softmax.h"

#ifndef GRADING
#define DEMO_SCALED
#endif
#include "../../common/demo/gpu.cuh"

#ifdef GRADING
#include "../../common/harness/driver.h"

void driver_call(const Call *call) {
    call_return_error(call,
                      softmax((float *)call_array(call, "in"), (float *)call_array(call, "out"),
                              call_integer(call, "rows"), call_integer(call, "columns")));
}

#else
enum { ELEMENTS = DEMO_SIZE(1 << 26, 1 << 17) };

typedef struct {
    float *in, *out;
    int columns;
} Job;

static void run_softmax(void *context) {
    Job *job = (Job *)context;
    DEMO_CHECK(softmax(job->in, job->out, ELEMENTS / job->columns, job->columns));
}

static void run_copy(void *context) {
    Job *job = (Job *)context;
    DEMO_CHECK(cudaMemcpy(job->out, job->in, ELEMENTS * sizeof(float), cudaMemcpyDeviceToDevice));
}

static void show_small(Job *job) {
    float in[3][3] = {{1, 2, 3}, {1001, 1002, 1003}, {-1003, -1002, -1001}}, out[3][3];
    DEMO_CHECK(cudaMemcpy(job->in, in, sizeof in, cudaMemcpyHostToDevice));
    DEMO_CHECK(softmax(job->in, job->out, 3, 3));
    DEMO_CHECK(cudaMemcpy(out, job->out, sizeof out, cudaMemcpyDeviceToHost));
    printf("These three rows should give the same probabilities:\n");
    for (int row = 0; row < 3; row++)
        printf("%6g %6g %6g  ->  %.3f %.3f %.3f\n", in[row][0], in[row][1], in[row][2], out[row][0],
               out[row][1], out[row][2]);
}

int main(void) {
    size_t bytes = ELEMENTS * sizeof(float);
    Job job = {(float *)demo_device_array(NULL, bytes), (float *)demo_device_array(NULL, bytes), 0};
    demo_name_device();
    show_small(&job);
    printf("\n%d scores, %s times; the rate counts one read and one write of each\n", ELEMENTS,
           DEMO_CLOCK);
    printf("%8s %8s %8s %10s\n", "columns", "ms", "GB/s", "of a copy");
    double copy_seconds = demo_seconds(run_copy, &job);
    for (job.columns = 64; job.columns <= MOST_COLUMNS; job.columns *= 4) {
        double seconds = demo_seconds(run_softmax, &job);
        printf("%8d %8.3f %8.1f %9.0f%%\n", job.columns, seconds * 1e3, 2 * bytes / seconds / 1e9,
               100 * copy_seconds / seconds);
    }
    DEMO_CHECK(cudaFree(job.in));
    DEMO_CHECK(cudaFree(job.out));
    return 0;
}
#endif
