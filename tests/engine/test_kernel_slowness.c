// The reason that a CUDA answer is given for lost speed, from counts made up for each cause.
#include <criterion/criterion.h>
#include <string.h>

#include "grader/engine/timing/kernel_slowness.h"

enum { LINE = 7, MOST_CHANGES = 4 };

typedef struct {
    const char *name;
    double increase;
} Change;

typedef struct {
    Change changes[MOST_CHANGES]; // From the reference's counts.
    const char *says;
    int line;
} Example;

static Counts reference_counts(void) {
    static const Change counts[] = {{"modelled_seconds", 10},       {"bound_by_latency", 4},
                                    {"bound_by_on_chip", 3},        {"bound_by_bandwidth", 3},
                                    {"overlap_seconds", 2},         {"threads", 4096},
                                    {"shared_load_requests", 1000}, {"global_load_sectors", 400}};
    Counts reference = {0};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        counts_add(&reference, counts[i].name, counts[i].increase, 0);
    return reference;
}

static void expect_reason(double lost_seconds, Example example) {
    Counts reference = reference_counts(), own = reference_counts();
    counts_add(&own, "modelled_seconds", lost_seconds, 0);
    for (int i = 0; i < MOST_CHANGES && example.changes[i].name != NULL; i++)
        counts_add(&own, example.changes[i].name, example.changes[i].increase,
                   example.changes[i].increase > 0 ? LINE : 0);
    Text reason = {0};
    cr_expect_eq(kernel_slowness_explain(&own, &reference, &reason), example.line, "%s",
                 example.says);
    cr_expect_not_null(strstr(text_chars(&reason), example.says), "%s", text_chars(&reason));
    text_free(&reason);
    counts_free(&own);
    counts_free(&reference);
}

Test(kernel_slowness, the_bottleneck_that_grew_most_is_explained) {
    expect_reason(5, (Example){{{"bound_by_on_chip", 4},
                                {"bound_by_latency", 1},
                                {"shared_bank_conflicts", 1000},
                                {"threads", -4000}},
                               "bank conflicts in shared memory is 0 in the reference, and 1000",
                               LINE});
    expect_reason(5,
                  (Example){{{"bound_by_on_chip", 1}, {"bound_by_latency", 4}, {"threads", -4000}},
                            "threads is 4096 in the reference, and 96",
                            0});
    expect_reason(2, (Example){{{"overlap_seconds", -2}}, "one after the other", 0});
}

Test(kernel_slowness, a_few_conflicts_are_not_blamed) {
    expect_reason(5, (Example){{{"bound_by_on_chip", 5},
                                {"shared_bank_conflicts", 100},
                                {"shared_load_requests", 1000}},
                               "loads from shared memory by warps is 1000",
                               LINE});
}

Test(kernel_slowness, a_bottleneck_with_no_symptom_is_still_named) {
    expect_reason(5, (Example){{{"bound_by_double", 5}}, "double precision", 0});
}

Test(kernel_slowness, a_loss_that_the_model_does_not_show_is_said_to_be_so) {
    expect_reason(0.1, (Example){{{"bound_by_latency", 0.1}}, "Nsight Compute", 0});
    expect_reason(0, (Example){{{"spill_bytes", 64}}, "64 bytes of register spills", 0});
}
