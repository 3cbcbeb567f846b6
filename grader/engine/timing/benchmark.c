#include "grader/engine/timing/benchmark.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "grader/engine/build/build_cache.h"
#include "grader/engine/run/test_case.h"
#include "grader/engine/timing/speed.h"

enum { LEARNER, REFERENCE, PLAIN, RUNNERS };
enum { MOST_ROUNDS = 84 };

static const double patience_seconds = 6; // After this, a verdict is made from the rounds so far.
static const double implausible_ratio = 0.4;
// No tuning gains so much on a reference. The work was skipped, or the method is another one.
static const double impossible_ratio = 0.05;

typedef struct {
    int warm_ups, rounds, most_rounds, plain_rounds;
} Plan;

// A GPU's first batch loads the code and its second finds the batch's length. A model is exact.
static const Plan plans[BUILDS] = {
    [BUILD_NATIVE] = {1, 21, MOST_ROUNDS, 5},
    [BUILD_GPU] = {2, 3, 15, 3},
    [BUILD_SIMULATED] = {0, 1, 1, 1},
};

typedef struct {
    Grading *grading;
    const Case *test;
    const Plan *plan;
    TestProcess processes[RUNNERS];
    double seconds[RUNNERS][MOST_ROUNDS];
    double ratios[MOST_ROUNDS];
    int rounds;
    int disagreements; // Rounds in which the learner's own clock told another story.
    double bytes, flops;
} Benchmark;

static void report_baseline(Benchmark *benchmark, const TestProcess *baseline) {
    bool machine = baseline->reply.set_up_failed || baseline->ending == PROCESS_STARVED;
    char *detail = text_format("%s%s", baseline->reply.error,
                               text_chars(&baseline->process.streams[STREAM_ERRORS]));
    grading_abandon(benchmark->grading, machine ? CAUSE_MACHINE : CAUSE_GRADER,
                    "the reference or the plain version failed a timed case", detail);
    free(detail);
}

// Warm-up rounds have negative numbers.
static bool take_turn(Benchmark *benchmark, int runner, int round) {
    TestProcess *tested = &benchmark->processes[runner];
    CaseResult result = test_case_run(benchmark->grading, tested, benchmark->test, round);
    const Count *modelled = counts_find(&tested->evidence.counts, "modelled_seconds");
    if (tested->build == BUILD_SIMULATED)
        tested->seconds = modelled != NULL ? modelled->total : INFINITY;
    if (!result.right && runner != LEARNER)
        report_baseline(benchmark, tested);
    if (round >= 0) {
        benchmark->seconds[runner][round] = fmax(tested->seconds, 1e-12);
        benchmark->disagreements += runner == LEARNER && tested->clocks_disagree;
    }
    benchmark->bytes = result.bytes;
    benchmark->flops = result.flops;
    return result.right && !result.unsafe;
}

static bool run_round(Benchmark *benchmark, int round, Random *order) {
    int first = (int)random_between(order, LEARNER, REFERENCE);
    if (!take_turn(benchmark, first, round) ||
        !take_turn(benchmark, LEARNER + REFERENCE - first, round))
        return false;
    // The plain version's time needs less care.
    if (round < benchmark->plan->plain_rounds && !take_turn(benchmark, PLAIN, round))
        return false;
    if (round >= 0)
        benchmark->ratios[benchmark->rounds++] =
            benchmark->seconds[LEARNER][round] / benchmark->seconds[REFERENCE][round];
    return true;
}

static bool wants_another_round(const Benchmark *benchmark, double elapsed_seconds) {
    const Plan *plan = benchmark->plan;
    if (benchmark->rounds < plan->plain_rounds)
        return true;
    bool clear = speed_is_clear(benchmark->ratios, benchmark->rounds);
    bool far_behind =
        speed_quantile(benchmark->ratios, benchmark->rounds, 0) > 3 * SPEED_FULL_MARKS;
    if (benchmark->rounds == plan->most_rounds || far_behind ||
        (clear && elapsed_seconds > patience_seconds))
        return false;
    return benchmark->rounds < plan->rounds || !clear;
}

// A machine's speed drifts, so the plain version is held against the reference of the same round.
static double find_plain_ratio(const Benchmark *benchmark) {
    double ratios[MOST_ROUNDS];
    for (int i = 0; i < benchmark->plan->plain_rounds; i++)
        ratios[i] = benchmark->seconds[PLAIN][i] / benchmark->seconds[REFERENCE][i];
    return speed_quantile(ratios, benchmark->plan->plain_rounds, 0.5);
}

static Timing summarise(const Benchmark *benchmark) {
    Timing timing = {
        .known = true,
        .modelled = benchmark->processes[LEARNER].build == BUILD_SIMULATED,
        .reference_seconds = speed_quantile(benchmark->seconds[REFERENCE], benchmark->rounds, 0.5),
        .plain_ratio = find_plain_ratio(benchmark),
        .ratio = speed_quantile(benchmark->ratios, benchmark->rounds, 0.5),
    };
    timing.seconds = timing.ratio * timing.reference_seconds;
    timing.plain_seconds = timing.plain_ratio * timing.reference_seconds;
    timing.implausible =
        timing.ratio < implausible_ratio || 2 * benchmark->disagreements > benchmark->rounds;
    // A model of a scaled-down GPU has no rate worth quoting.
    double work = timing.modelled ? 0 : benchmark->bytes + benchmark->flops;
    timing.rate = work > 0 ? work / timing.seconds / 1e9 : timing.plain_seconds / timing.seconds;
    snprintf(timing.unit, sizeof timing.unit, "%s",
             work == 0              ? "x speed-up"
             : benchmark->bytes > 0 ? "GB/s"
                                    : "GFLOP/s");
    return timing;
}

// Noise may cost the learner nothing, so a loss of points needs clear evidence. Ratios that lie
// close together are clear enough, even on the line.
static bool is_too_noisy(const Benchmark *benchmark, const Timing *timing) {
    double spread = speed_quantile(benchmark->ratios, benchmark->rounds, 0.75) /
                    speed_quantile(benchmark->ratios, benchmark->rounds, 0.25);
    return timing->known && spread > 1.15 && !speed_is_clear(benchmark->ratios, benchmark->rounds);
}

static void explain_slowness(Verdict *verdict, const Case *test) {
    const Timing *timing = &verdict->timing;
    char *summary = text_format("%s takes %.2f times as long as the reference%s", test->name,
                                timing->ratio, timing->modelled ? " (modelled)" : "");
    char *advice =
        text_format("Full points come within %.2f times. They fall to none at %.2f "
                    "times, the time of the plain\nversion that this chapter improves on.",
                    SPEED_FULL_MARKS, timing->plain_ratio);
    Finding note = {
        .severity = SEVERITY_NOTE, .kind = "slow", .summary = summary, .advice = advice};
    verdict_add(verdict, CRITERION_SPEED, &note);
    free(advice);
    free(summary);
}

typedef struct {
    double share;
    const Case *slowest; // NULL until a case has been graded.
    const char *obstacle;
} Standing;

static void score(const Benchmark *benchmark, Standing *standing) {
    Verdict *verdict = benchmark->grading->verdict;
    Timing timing = summarise(benchmark);
    bool implausible = timing.implausible || verdict->timing.implausible;
    double share = speed_share(timing.ratio, timing.plain_ratio);
    if (timing.plain_ratio < SPEED_LEAST_GAIN) {
        standing->obstacle = benchmark->grading->cores == 1 && !benchmark->grading->files->cuda
                                 ? "one core cannot show this chapter's gain"
                                 : "this machine does not show this chapter's gain";
    } else if (is_too_noisy(benchmark, &timing)) {
        standing->obstacle = "the machine is too noisy to tell; try again when it is quieter";
    } else if (standing->slowest == NULL || share < standing->share) {
        *standing = (Standing){share, benchmark->test, standing->obstacle};
        verdict->timing = timing;
    }
    if (!verdict->timing.known)
        verdict->timing = timing;
    verdict->timing.implausible = implausible;
}

static bool run_case(Grading *grading, Build build, char **programs, const Case *test,
                     Standing *standing) {
    Benchmark *benchmark = memory_new(1, sizeof *benchmark);
    *benchmark = (Benchmark){.grading = grading, .test = test, .plan = &plans[build]};
    for (int i = 0; i < RUNNERS; i++) {
        benchmark->processes[i] = (TestProcess){.grading = grading,
                                                .build = build,
                                                .program = programs[i],
                                                .for_speed = true,
                                                .is_plain = i == PLAIN};
        test_process_start(&benchmark->processes[i], test);
    }
    Random order = {grading->options->seed};
    double started = usage_now_seconds();
    bool going = true;
    for (int round = -benchmark->plan->warm_ups;
         going && wants_another_round(benchmark, usage_now_seconds() - started); round++)
        going = run_round(benchmark, round, &order);
    if (going)
        score(benchmark, standing);
    for (int i = 0; i < RUNNERS; i++)
        test_process_free(&benchmark->processes[i]);
    free(benchmark);
    return going;
}

static void mark_speed(Verdict *verdict, const Standing *standing) {
    // Points lost in one case stay lost, whatever kept another from being graded.
    if (standing->slowest == NULL || (standing->obstacle != NULL && standing->share == 1)) {
        verdict_skip(verdict, CRITERION_SPEED, standing->obstacle ? CAUSE_MACHINE : CAUSE_GRADER,
                     standing->obstacle ? standing->obstacle : "check.c has no case to time here");
        return;
    }
    const Timing *timing = &verdict->timing;
    if (timing->ratio < impossible_ratio) {
        verdict_skip(verdict, CRITERION_SPEED, CAUSE_SUBMISSION,
                     "over 20 times faster than the reference: is the work being done?");
        return;
    }
    char *summary = text_format("%s%.2fx the reference's time", timing->modelled ? "modelled " : "",
                                timing->ratio);
    verdict_pass(verdict, CRITERION_SPEED, summary);
    if (standing->share < 1)
        explain_slowness(verdict, standing->slowest);
    free(summary);
}

double benchmark_run(Grading *grading) {
    Build build = !grading->files->cuda ? BUILD_NATIVE
                  : grading->gpu.usable ? BUILD_GPU
                                        : BUILD_SIMULATED;
    Text error = {0};
    pid_t helper = build_cache_prefetch(grading, "plain", build);
    char *programs[RUNNERS] = {grading->programs[build],
                               build_cache_baseline(grading, "reference", build, &error)};
    build_cache_await(helper);
    programs[PLAIN] = build_cache_baseline(grading, "plain", build, &error);
    bool going = programs[REFERENCE] != NULL && programs[PLAIN] != NULL;
    if (!going)
        grading_abandon(grading, CAUSE_GRADER, "the reference or the plain version does not build",
                        text_chars(&error));
    if (going && build != BUILD_SIMULATED && grading->options->await_quiet != NULL)
        grading->options->await_quiet(grading->options->context);
    Standing standing = {0};
    for (int i = 0; i < grading->chapter->case_count && going; i++) {
        const Case *test = &grading->chapter->cases[i];
        if (test->use == (build == BUILD_SIMULATED ? USE_MODELLED : USE_TIMED))
            going = run_case(grading, build, programs, test, &standing);
    }
    if (going)
        mark_speed(grading->verdict, &standing);
    free(programs[PLAIN]);
    free(programs[REFERENCE]);
    text_free(&error);
    return standing.share;
}
