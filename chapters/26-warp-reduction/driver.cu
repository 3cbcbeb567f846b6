// Calls your function: for the grader if GRADING is defined, and otherwise to show it at work.
#include "warp_reduction.h"

#ifndef GRADING
#define DEMO_SCALED
#endif
#include "../../common/demo/gpu.cuh"

#ifdef GRADING
#include "../../common/harness/driver.h"

void driver_call(const Call *call) {
    call_return_error(call, reduce_sum((float *)call_array(call, "values"), call_integer(call, "n"),
                                       (float *)call_array(call, "partials"),
                                       (float *)call_array(call, "total")));
}

#else
typedef struct {
    float *values, *partials, *total;
    int n;
} Job;

static void add_up(void *context) {
    Job *job = (Job *)context;
    DEMO_CHECK(reduce_sum(job->values, job->n, job->partials, job->total));
}

static float add_in_order(const float *values, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += values[i];
    return sum;
}

int main(void) {
    int most = DEMO_SIZE(1 << 26, 1 << 20);
    float *tenths = (float *)malloc(most * sizeof(float));
    if (tenths == NULL)
        return 1;
    for (int i = 0; i < most; i++)
        tenths[i] = 0.1f;
    Job job = {(float *)demo_device_array(tenths, most * sizeof(float)),
               (float *)demo_device_array(NULL, MOST_PARTIALS * sizeof(float)),
               (float *)demo_device_array(NULL, sizeof(float)), 0};
    demo_name_device();
    printf("Adding 0.1 to itself n times, with %s times\n", DEMO_CLOCK);
    printf("%9s %12s %12s %13s %8s\n", "n", "your sum", "a CPU loop", "microseconds", "GB/s");
    for (job.n = most >> 16; job.n <= most; job.n *= 16) {
        float total;
        double seconds = demo_seconds(add_up, &job);
        DEMO_CHECK(cudaMemcpy(&total, job.total, sizeof total, cudaMemcpyDeviceToHost));
        printf("%9d %12.1f %12.1f %13.1f %8.1f\n", job.n, total, add_in_order(tenths, job.n),
               seconds * 1e6, job.n * sizeof(float) / seconds / 1e9);
    }
    DEMO_CHECK(cudaFree(job.values));
    DEMO_CHECK(cudaFree(job.partials));
    DEMO_CHECK(cudaFree(job.total));
    free(tenths);
    return 0;
}
#endif
