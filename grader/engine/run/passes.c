#include "grader/engine/run/passes.h"

#include <stdlib.h>

#include "grader/engine/run/test_case.h"

static bool runs_case(Build build, Use use) {
    switch (use) {
    case USE_SMALL:
        return true;
    case USE_LARGE:
        return build == BUILD_NATIVE || build == BUILD_SIMULATED || build == BUILD_GPU;
    case USE_SIMULATED:
        return build == BUILD_SIMULATED || build == BUILD_DEBUG;
    case USE_HARDWARE:
        return build == BUILD_GPU;
    default:
        return false;
    }
}

static bool is_checking_build(Build build) {
    return build == BUILD_PROBED || build == BUILD_SANITIZED || build == BUILD_DEBUG;
}

typedef struct {
    int cases;     // That were run.
    bool complete; // Nothing kept it from judging every case.
} Pass;

static bool found_race(const Verdict *verdict) {
    for (size_t i = 0; i < verdict->finding_count; i++)
        if (text_starts_with(verdict->findings[i].kind, "race-"))
            return true;
    return false;
}

// What a racy team computes is luck, and a grade must not be. So its output is judged on one
// thread.
static bool runs_alone(const Grading *grading, Build build) {
    return build == BUILD_NATIVE && found_race(grading->verdict);
}

// A checking build goes on past a wrong output, because the fault that it finds may be the reason.
// The others stop there: the smallest case that fails is the one to look at.
static Pass run_pass(Grading *grading, Build build) {
    Verdict *verdict = grading->verdict;
    TestProcess tested = {.grading = grading,
                          .build = build,
                          .program = grading->programs[build],
                          .alone = runs_alone(grading, build)};
    Pass pass = {.complete = tested.program != NULL};
    for (int i = 0; i < grading->chapter->case_count && pass.complete; i++) {
        const Case *test = &grading->chapter->cases[i];
        if (!runs_case(build, test->use) ||
            (tested.alone && test_process_threads(&tested, test) > 1))
            continue;
        if (grading->hung || grading_abandoned(grading) ||
            verdict_failed(verdict,
                           is_checking_build(build) ? CRITERION_SAFETY : CRITERION_OUTPUT)) {
            pass.complete = false;
            break;
        }
        CaseResult result = test_case_run(grading, &tested, test, 0);
        pass.cases++;
        pass.complete = result.finished;
    }
    test_process_free(&tested);
    verdict_lead_with(grading->verdict, "out-of-bounds");
    return pass;
}

static void conclude(Grading *grading, Pass deciding, bool checked, const char *safe) {
    Verdict *verdict = grading->verdict;
    char *cases =
        text_format("%d case%s%s", deciding.cases, deciding.cases == 1 ? "" : "s",
                    !grading->files->cuda && found_race(verdict) ? ", but only on one thread" : "");
    if (deciding.complete)
        verdict_pass(verdict, CRITERION_OUTPUT, cases);
    else
        verdict_skip(verdict, CRITERION_OUTPUT, CAUSE_SUBMISSION, "the cases could not all be run");
    if (checked) {
        verdict_pass(verdict, CRITERION_SAFETY, safe);
        verdict_pass(verdict, CRITERION_TECHNIQUE, grading->chapter->technique);
    } else if (!verdict_failed(verdict, CRITERION_OUTPUT) &&
               !verdict_failed(verdict, CRITERION_SAFETY)) {
        verdict_skip(verdict, CRITERION_SAFETY, CAUSE_SUBMISSION,
                     "the checks did not reach the end");
        verdict_skip(verdict, CRITERION_TECHNIQUE, CAUSE_SUBMISSION, NULL);
    }
    free(cases);
}

// A stray access that lands in another thread's data looks like a race to the probe, whose advice
// then misleads. So the sanitizers see the cases up to the racy one too. They run on one thread,
// where a true race can cause no fault of its own.
static void look_behind_race(Grading *grading, int cases) {
    TestProcess tested = {.grading = grading,
                          .build = BUILD_SANITIZED,
                          .program = grading->programs[BUILD_SANITIZED],
                          .alone = true};
    bool going = tested.program != NULL && grading->files->driver != NULL;
    for (const Case *test = grading->chapter->cases; going && cases > 0; test++) {
        if (!runs_case(BUILD_PROBED, test->use))
            continue;
        cases--;
        if (test_process_threads(&tested, test) == 1)
            going = test_case_run(grading, &tested, test, 0).finished;
    }
    test_process_free(&tested);
}

static void run_openmp(Grading *grading) {
    Pass probed = run_pass(grading, BUILD_PROBED);
    if (found_race(grading->verdict) && !grading->hung && !grading_abandoned(grading))
        look_behind_race(grading, probed.cases);
    Pass sanitized = run_pass(grading, BUILD_SANITIZED);
    Pass native = run_pass(grading, BUILD_NATIVE);
    conclude(grading, native, probed.complete,
             sanitized.complete ? "no race, no stray access" : "no race");
}

static void run_cuda(Grading *grading) {
    Pass debug = run_pass(grading, BUILD_DEBUG);
    Pass simulated = run_pass(grading, BUILD_SIMULATED);
    Pass deciding = grading->gpu.usable ? run_pass(grading, BUILD_GPU) : simulated;
    if (grading->gpu.usable && deciding.cases == 0 && deciding.complete)
        deciding = simulated; // The chapter is about profiles that only the simulator has.
    conclude(grading, deciding, debug.complete && simulated.complete,
             "no race, no stray access, no failed call, no leak");
}

void passes_run(Grading *grading) {
    if (grading->files->cuda)
        run_cuda(grading);
    else
        run_openmp(grading);
}
