#include <string.h>

#include "grader/check/kernel.h"

enum { BINS = 256, BYTES_PER_ATOMIC = 4 };
enum { EVEN, LOPSIDED };

static void fill(Run *run, unsigned char *bytes, long n, long shape) {
    Random random = *case_random(run);
    for (long i = 0; i < n; i += 8) {
        uint64_t bits = random_next(&random);
        if (n - i >= 8)
            memcpy(bytes + i, &bits, 8);
        else
            memcpy(bytes + i, &bits, n - i);
    }
    // Seven bytes in eight are then the highest value, which overflows a narrow counter.
    for (long i = 0; shape == LOPSIDED && i < n; i++)
        bytes[i] = i % 8 == 1 ? bytes[i] : BINS - 1;
    *case_random(run) = random;
}

static void advise(Run *run, const unsigned *bins, long n) {
    long total = 0;
    for (int bin = 0; bin < BINS; bin++)
        total += bins[bin];
    if (total < n)
        case_advise(run,
                    "Your bins add up to %ld, not %ld. Counts go missing when two threads add "
                    "without atomicAdd,\nwhen a barrier is missing, or when the last n %% 16 "
                    "bytes (%ld here) are left out.",
                    total, n, n % 16);
    else if (total > n)
        case_advise(run,
                    "Your bins add up to %ld, not %ld. Were all the bins cleared first,\nboth "
                    "global and shared? Is each byte counted by one thread only?",
                    total, n);
}

static void check_histogram(Run *run, const long *sizes) {
    long n = sizes[0];
    case_number(run, "n", n);
    case_place(run, ON_DEVICE);
    unsigned char *bytes = case_input(run, "bytes", ITEM_BYTE, 1, n);
    unsigned *bins = case_output(run, "bins", ITEM_UNSIGNED, 1, BINS);
    if (!case_is_sampled(run))
        fill(run, bytes, n, sizes[1]);
    case_moves_bytes(run, n);
    if (!case_run(run) || case_is_sampled(run))
        return;
    long right[BINS] = {0};
    for (long i = 0; i < n; i++)
        right[bytes[i]]++;
    for (int bin = 0; bin < BINS; bin++)
        case_expect(run, bins, bin, right[bin], 0);
    if (case_is_wrong(run))
        advise(run, bins, n);
}

static void check_private_bins(Run *run, const long *sizes) {
    long n = sizes[0];
    if (!kernel_does_the_work(run, n, BINS) || !kernel_uses_warps(run, 8))
        return;
    double atomics = case_count(run, "global_atomics");
    if (atomics * BYTES_PER_ATOMIC <= n)
        return;
    case_fail(run, CRITERION_TECHNIQUE, "too-many-atomics",
              "%.0f atomic operations on global memory for %ld bytes; the target is %ld", atomics,
              n, n / BYTES_PER_ATOMIC);
    case_blame(run, "global_atomics");
    if (case_count(run, "shared_stores") == 0)
        case_advise(run, "The whole grid queues for the same 256 counters. Give each block its "
                         "own in shared memory,\nand add them to `bins` once, at the end.");
    else
        case_advise(run,
                    "Each of your %.0f blocks adds its own bins to `bins`. Launch fewer blocks, "
                    "and let each count\nmany more bytes in a grid-stride loop.",
                    case_count(run, "blocks"));
}

static const Case cases[] = {
    {"histogram", check_histogram, .sizes = {1, LOPSIDED}},
    {"histogram", check_histogram, .sizes = {0, EVEN}},
    {"histogram", check_histogram, .sizes = {1024, EVEN}},
    {"histogram", check_histogram, .sizes = {1039, LOPSIDED}},
    {"histogram", check_histogram, .sizes = {20011, EVEN}},
    {"histogram", check_histogram, .sizes = {100003, LOPSIDED}, .use = USE_LARGE},
    {"histogram", check_histogram, .sizes = {1200007, EVEN}, .use = USE_LARGE,
     .technique = check_private_bins},
    {"histogram", check_histogram, .sizes = {20000003, LOPSIDED}, .use = USE_HUGE},
    {"histogram", check_histogram, .sizes = {(1 << 30) - 1}, .use = USE_LIMIT},
    {"histogram", check_histogram, .sizes = {1 << 30}, .use = USE_LIMIT},
    {"histogram", check_histogram, .sizes = {1 << 19, EVEN}, .use = USE_MODELLED},
    {"histogram", check_histogram, .sizes = {80 << 20, EVEN}, .use = USE_TIMED},
};

const Chapter chapter = {
    .points = {[CRITERION_OUTPUT] = 3,
               [CRITERION_SAFETY] = 3,
               [CRITERION_TECHNIQUE] = 2,
               [CRITERION_SPEED] = 2},
    .first_step = "Do the two TODOs of step 1: clear the bins with cudaMemset, and count with "
                  "atomicAdd.",
    .technique = "few atomic operations reached global memory",
    .cases = cases,
    .case_count = COUNT_OF(cases),
};
