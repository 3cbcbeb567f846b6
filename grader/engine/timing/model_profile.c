#include "grader/engine/timing/model_profile.h"

#include <stdlib.h>

#include "grader/engine/build/build_cache.h"
#include "grader/engine/run/test_case.h"

static const Case *find_modelled_case(const Grading *grading, const Case *test) {
    const Chapter *chapter = grading->chapter;
    if (test->use == USE_MODELLED)
        return test;
    for (const Case *other = chapter->cases; other < chapter->cases + chapter->case_count; other++)
        if (other->use == USE_MODELLED && grading_includes(grading, other))
            return other;
    return NULL;
}

static bool take_counts(Grading *grading, TestProcess tested, const Case *test, Counts *counts) {
    tested.for_speed = tested.is_silent = true;
    bool right = tested.program != NULL && test_case_run(grading, &tested, test, 0).right;
    *counts = tested.counts;
    tested.counts = (Counts){0};
    test_process_free(&tested);
    return right;
}

bool model_profile_run(Grading *grading, const Build *simulated, const Case *test,
                       ModelProfile *profile) {
    const Case *modelled = find_modelled_case(grading, test);
    if (modelled == NULL || !take_counts(grading, test_process_of_learner(grading, simulated),
                                         modelled, &profile->learner))
        return false;
    char *program = build_cache_baseline(grading, CACHED_REFERENCE, simulated);
    TestProcess reference = {
        .grading = grading, .build = simulated, .program = program, .trusted = true};
    bool right = take_counts(grading, reference, modelled, &profile->reference);
    free(program);
    return right;
}
