// Calls your function: for the grader if GRADING is defined, and otherwise to show it at work.
#include "histogram.h"

#ifndef GRADING
#define DEMO_SCALED
#endif
#include "../../common/demo/gpu.cuh"

#ifdef GRADING
#include "../../common/harness/driver.h"

void driver_call(const Call *call) {
    call_return_error(call,
                      histogram((unsigned char *)call_array(call, "bytes"), call_integer(call, "n"),
                                (unsigned *)call_array(call, "bins")));
}

#else
#include <string.h>

enum { PATTERN_BYTES = 1 << 16, BINS_PER_BAR = 16 };

typedef struct {
    unsigned char *bytes;
    unsigned *bins;
    int n;
} Job;

static void count(void *context) {
    Job *job = (Job *)context;
    DEMO_CHECK(histogram(job->bytes, job->n, job->bins));
}

// The mean of several dice bunches up in the middle. With no dice, every byte is 0.
static unsigned char roll(int dice) {
    int total = 0;
    for (int i = 0; i < dice; i++)
        total += rand() % BINS;
    return dice == 0 ? 0 : total / dice;
}

// Counts a pattern that is repeated to fill the array, prints a row, and leaves the counts in
// `bins`.
static void try_data(Job *job, const char *name, int dice, unsigned *bins) {
    static unsigned char pattern[PATTERN_BYTES];
    unsigned right[BINS] = {0};
    for (int i = 0; i < PATTERN_BYTES; i++) {
        pattern[i] = roll(dice);
        right[pattern[i]] += job->n / PATTERN_BYTES;
    }
    DEMO_CHECK(cudaMemcpy(job->bytes, pattern, PATTERN_BYTES, cudaMemcpyHostToDevice));
    for (int filled = PATTERN_BYTES; filled < job->n; filled *= 2)
        DEMO_CHECK(cudaMemcpy(job->bytes + filled, job->bytes, filled, cudaMemcpyDeviceToDevice));
    double seconds = demo_seconds(count, job);
    DEMO_CHECK(cudaMemcpy(bins, job->bins, sizeof right, cudaMemcpyDeviceToHost));
    printf("%-14s %10.3f %9.1f  %s\n", name, seconds * 1e3, job->n / seconds / 1e9,
           memcmp(bins, right, sizeof right) == 0 ? "right" : "WRONG");
}

static void draw(const unsigned *bins, int n) {
    for (int first = 0; first < BINS; first += BINS_PER_BAR) {
        double share = 0;
        for (int bin = first; bin < first + BINS_PER_BAR; bin++)
            share += (double)bins[bin] / n;
        printf("%3d-%3d %5.1f%% ", first, first + BINS_PER_BAR - 1, 100 * share);
        for (int i = 0; i < 60 && i + 0.5 < 300 * share; i++)
            putchar('#');
        putchar('\n');
    }
}

int main(void) {
    int n = DEMO_SIZE(1 << 26, 1 << 20);
    unsigned bins[BINS];
    Job job = {(unsigned char *)demo_device_array(NULL, n),
               (unsigned *)demo_device_array(NULL, sizeof bins), n};
    demo_name_device();
    printf("%d bytes, %s times\n%-14s %10s %9s\n", n, DEMO_CLOCK, "data", "ms", "GB/s");
    try_data(&job, "evenly spread", 1, bins);
    try_data(&job, "all the same", 0, bins);
    try_data(&job, "a bell curve", 3, bins);
    printf("\nThe bell curve, as you counted it:\n");
    draw(bins, n);
    DEMO_CHECK(cudaFree(job.bytes));
    DEMO_CHECK(cudaFree(job.bins));
    return 0;
}
#endif
