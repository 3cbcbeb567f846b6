// Calls your functions: for the grader if GRADING is defined, and otherwise to show them at work.
#include "scan.h"

#ifndef GRADING
#define DEMO_SCALED
#endif
#include "../../common/demo/gpu.cuh"

#ifdef GRADING
#include "../../common/harness/driver.h"

static unsigned *array(const Call *call, const char *name) {
    return (unsigned *)call_array(call, name);
}

void driver_call(const Call *call) {
    unsigned *in = array(call, "in"), *scratch = array(call, "scratch");
    unsigned *out = call_is(call, "scan in place") ? in : array(call, "out");
    int n = call_integer(call, "n");
    if (call_is(call, "compact"))
        call_return_error(call,
                          compact(in, out, array(call, "kept"), n, array(call, "places"), scratch));
    else
        call_return_error(call, scan(in, out, n, scratch));
}

#else
enum { SHOWN = 12 };

typedef struct {
    unsigned *in, *out, *kept, *places, *scratch;
    int n;
} Job;

static void run_scan(void *context) {
    Job *job = (Job *)context;
    DEMO_CHECK(scan(job->in, job->out, job->n, job->scratch));
}

static void run_compact(void *context) {
    Job *job = (Job *)context;
    DEMO_CHECK(compact(job->in, job->out, job->kept, job->n, job->places, job->scratch));
}

static void run_copy(void *context) {
    Job *job = (Job *)context;
    DEMO_CHECK(cudaMemcpy(job->out, job->in, job->n * sizeof(unsigned), cudaMemcpyDeviceToDevice));
}

static void show(const char *name, const unsigned *array, int count) {
    unsigned first[SHOWN];
    DEMO_CHECK(cudaMemcpy(first, array, count * sizeof *first, cudaMemcpyDeviceToHost));
    printf("%-8s", name);
    for (int i = 0; i < count; i++)
        printf(" %3u", first[i]);
    putchar('\n');
}

static void show_small(Job job) {
    job.n = SHOWN;
    show("in", job.in, SHOWN);
    run_scan(&job);
    show("scan", job.out, SHOWN);
    run_compact(&job);
    unsigned kept;
    DEMO_CHECK(cudaMemcpy(&kept, job.kept, sizeof kept, cudaMemcpyDeviceToHost));
    show("compact", job.out, kept < SHOWN ? kept : (unsigned)SHOWN);
}

static void show_time(const char *name, DemoWork *work, Job *job) {
    double seconds = demo_seconds(work, job);
    printf("%-12s %8.3f %8.1f\n", name, seconds * 1e3,
           2.0 * job->n * sizeof(unsigned) / seconds / 1e9);
}

int main(void) {
    int n = DEMO_SIZE(1 << 25, 1 << 18);
    size_t bytes = n * sizeof(unsigned);
    unsigned *values = (unsigned *)malloc(bytes);
    if (values == NULL)
        return 1;
    const unsigned pattern[] = {3, 0, 7, 0, 0, 4, 1, 6};
    for (int i = 0; i < n; i++)
        values[i] = pattern[i % 8];
    Job job = {(unsigned *)demo_device_array(values, bytes),
               (unsigned *)demo_device_array(NULL, bytes),
               (unsigned *)demo_device_array(NULL, sizeof(unsigned)),
               (unsigned *)demo_device_array(NULL, bytes),
               (unsigned *)demo_device_array(NULL, scan_scratch_count(n) * sizeof(unsigned)),
               n};
    demo_name_device();
    show_small(job);
    printf("\n%d values, %s times; the rate counts one read and one write of each\n", n,
           DEMO_CLOCK);
    printf("%-12s %8s %8s\n", "", "ms", "GB/s");
    show_time("a plain copy", run_copy, &job);
    show_time("scan", run_scan, &job);
    show_time("compact", run_compact, &job);
    DEMO_CHECK(cudaFree(job.in));
    DEMO_CHECK(cudaFree(job.out));
    DEMO_CHECK(cudaFree(job.kept));
    DEMO_CHECK(cudaFree(job.places));
    DEMO_CHECK(cudaFree(job.scratch));
    free(values);
    return 0;
}
#endif
