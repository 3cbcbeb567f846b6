#include "grader/check/kernel.h"

static void check_add(Run *run, const long *sizes) {
    long n = sizes[0];
    case_number(run, "n", n);
    float *a = case_input(run, "a", ITEM_FLOAT, 1, n);
    float *b = case_input(run, "b", ITEM_FLOAT, 1, n);
    float *c = case_output(run, "c", ITEM_FLOAT, 1, n);
    int *error = case_output(run, "error", ITEM_INT, 1, 1);
    case_fill_random(run, a, -100, 100);
    case_fill_random(run, b, -100, 100);
    if (!case_run(run))
        return;
    if (*error != 0) {
        case_fail(run, CRITERION_OUTPUT, "error-returned",
                  "vector_add with n = %ld returned CUDA error %d, not cudaSuccess", n, *error);
        case_advise(run,
                    "Print cudaGetErrorString(error) after each step to see which one failed.");
        return;
    }
    // One addition has one right answer, so there is no tolerance.
    for (long i = 0; i < n; i = case_next(run, i, n))
        case_expect(run, c, i, a[i] + b[i], 0);
    if (case_is_wrong(run) && n > 1 && c[0] == a[0] + b[0])
        case_advise(
            run, "If only the first block's elements are right, either there are too few blocks, "
                 "or the index leaves out blockIdx.x, so that every block does the same ones.");
}

static void check_on_device(Run *run, const long *sizes) {
    double bytes = (double)sizes[0] * sizeof(float);
    if (kernel_does_the_work(run, 2 * bytes, bytes))
        kernel_uses_warps(run, 8);
}

// A block has at most 1024 threads, so 1025 needs a second block whatever size is chosen.
static const Case cases[] = {
    {"vector_add", check_add, .sizes = {0}},
    {"vector_add", check_add, .sizes = {256}},
    {"vector_add", check_add, .sizes = {257}, .failing_calls = FAIL_CALLS},
    {"vector_add", check_add, .sizes = {1}},
    {"vector_add", check_add, .sizes = {1025}},
    {"vector_add", check_add, .sizes = {100003}, .use = USE_LARGE, .technique = check_on_device},
    {"vector_add", check_add, .sizes = {10000019}, .use = USE_HARDWARE},
};

const Chapter chapter = {
    .points = {[CRITERION_OUTPUT] = 4, [CRITERION_SAFETY] = 4, [CRITERION_TECHNIQUE] = 2},
    .first_step = "Start with the kernel: work out i from blockIdx.x, blockDim.x and threadIdx.x. "
                  "Then follow\nthe TODOs in vector_add from top to bottom.",
    .technique = "many threads of a kernel did the adding",
    .cases = cases,
    .case_count = COUNT_OF(cases),
};
