#include "grader/engine/timing/team_profile.h"

#include "common/openmp/evidence_file.h"
#include "grader/engine/run/test_case.h"

static void add_profile_environment(StringList *environment, const Platform *platform,
                                    RunPurpose purpose) {
    (void)platform, (void)purpose;
    strings_add(environment, PROFILE_VARIABLE "=1");
}

// Returns 0 if the case does not state its iterations, or does not finish.
static double steps_an_iteration(const TestProcess *tested, CaseResult result) {
    return result.finished && result.iterations > 0
               ? counts_total(&tested->counts, "work") / result.iterations
               : 0;
}

// The function's last case that judges technique with the usual team, or NULL.
static const Case *find_checked_case(const Grading *grading) {
    const Case *found = NULL;
    for (int i = 0; i < grading->chapter->case_count; i++) {
        const Case *test = &grading->chapter->cases[i];
        if (test->use == USE_SMALL && test->technique != NULL && test->environment == NULL &&
            grading_includes(grading, test))
            found = test;
    }
    return found;
}

static void add_iterations_done(Counts *profile, Grading *grading, TestProcess *tested,
                                double timed_steps) {
    const Case *checked = find_checked_case(grading);
    if (checked == NULL)
        return;
    double checked_steps = steps_an_iteration(tested, test_case_run(grading, tested, checked, 0));
    if (checked_steps > 0)
        counts_add(profile, "iterations done", timed_steps / checked_steps, 0);
}

Counts team_profile_run(Grading *grading, const Build *probed, const Case *test) {
    Build profiling = *probed;
    profiling.add_environment = add_profile_environment;
    TestProcess tested = test_process_of_learner(grading, probed);
    tested.build = &profiling;
    tested.for_speed = tested.is_silent = true;
    Counts profile = {0};
    CaseResult result =
        tested.program != NULL ? test_case_run(grading, &tested, test, 0) : (CaseResult){0};
    if (result.finished) {
        double timed_steps = steps_an_iteration(&tested, result);
        profile = tested.counts;
        tested.counts = (Counts){0};
        if (result.iterations > 0)
            add_iterations_done(&profile, grading, &tested, timed_steps);
    }
    test_process_free(&tested);
    return profile;
}
