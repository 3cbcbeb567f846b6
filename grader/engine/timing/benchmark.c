#include "grader/engine/timing/benchmark.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "grader/engine/build/build_cache.h"
#include "grader/engine/build/known_good.h"
#include "grader/engine/run/known_good_run.h"
#include "grader/engine/run/test_case.h"
#include "grader/engine/score/speed.h"

enum { LEARNER, REFERENCE, PLAIN, PROGRAMS };
enum { MOST_ROUNDS = 84 };

static const double budget_seconds = 6; // After this, a verdict is made from the rounds so far.
static const double implausible_ratio = 0.4;
// Tuning cannot beat the reference by this much. The work was skipped, or the algorithm differs.
static const double impossible_ratio = 0.05;

typedef struct {
    int warm_ups, rounds, most_rounds, plain_rounds;
} RoundPlan;

// A GPU's first batch loads the code and its second finds the batch's length. A model is exact.
static const RoundPlan plans[] = {
    [TIMER_CPU] = {1, 21, MOST_ROUNDS, 5},
    [TIMER_GPU] = {2, 3, 15, 3},
    [TIMER_MODEL] = {0, 1, 1, 1},
};

typedef struct {
    Grading *grading;
    const Case *test;
    const RoundPlan *plan;
    TestProcess processes[PROGRAMS];
    double seconds[PROGRAMS][MOST_ROUNDS];
    double ratios[MOST_ROUNDS];
    int rounds;
    int disagreements; // Rounds in which the learner's own clock disagreed with ours.
    double bytes, flops;
} Benchmark;

static void report_baseline(Benchmark *benchmark, const TestProcess *baseline) {
    static const char summary[] = "the reference or the plain version failed a timed case";
    Grading *grading = benchmark->grading;
    char *detail = text_format("%s%s", baseline->reply.error,
                               text_chars(&baseline->process.streams[STREAM_ERRORS]));
    if (baseline->build->on_gpu)
        test_case_blame_gpu(grading, baseline, benchmark->test);
    else if (baseline->reply.set_up_failed || baseline->status == PROCESS_STARVED ||
             process_was_interrupted(&baseline->process, baseline->status))
        machine_blame(grading, summary, detail);
    else if (known_good_runs(grading, baseline->build))
        grading_abandon(grading, CAUSE_GRADER, summary, detail);
    free(detail);
}

// Warm-up rounds have negative numbers.
static bool run_once(Benchmark *benchmark, int program, int round) {
    TestProcess *tested = &benchmark->processes[program];
    CaseResult result = test_case_run(benchmark->grading, tested, benchmark->test, round);
    const Count *modelled = counts_find(&tested->counts, "modelled_seconds");
    if (tested->build->timer == TIMER_MODEL)
        tested->seconds = modelled != NULL ? modelled->total : INFINITY;
    if (!result.right && program != LEARNER)
        report_baseline(benchmark, tested);
    if (round >= 0) {
        benchmark->seconds[program][round] = fmax(tested->seconds, 1e-12);
        benchmark->disagreements += program == LEARNER && tested->clocks_disagree;
    }
    benchmark->bytes = result.bytes;
    benchmark->flops = result.flops;
    return result.right && !result.unsafe;
}

static bool run_round(Benchmark *benchmark, int round, Random *order) {
    int first = (int)random_between(order, LEARNER, REFERENCE);
    if (!run_once(benchmark, first, round) ||
        !run_once(benchmark, LEARNER + REFERENCE - first, round))
        return false;
    // The plain version's time need not be as exact, so it runs in fewer rounds.
    if (round < benchmark->plan->plain_rounds && !run_once(benchmark, PLAIN, round))
        return false;
    if (round >= 0)
        benchmark->ratios[benchmark->rounds++] =
            benchmark->seconds[LEARNER][round] / benchmark->seconds[REFERENCE][round];
    return true;
}

static bool wants_another_round(const Benchmark *benchmark, double elapsed_seconds) {
    const RoundPlan *plan = benchmark->plan;
    if (benchmark->rounds < plan->plain_rounds)
        return true;
    bool clear = speed_is_clear(benchmark->ratios, benchmark->rounds);
    bool far_behind =
        speed_quantile(benchmark->ratios, benchmark->rounds, 0) > 3 * SPEED_FULL_MARKS;
    if (benchmark->rounds == plan->most_rounds || far_behind ||
        (clear && elapsed_seconds > budget_seconds))
        return false;
    return benchmark->rounds < plan->rounds || !clear;
}

// A machine's speed drifts, so the plain version is compared with the reference of the same round.
static double find_plain_ratio(const Benchmark *benchmark) {
    double ratios[MOST_ROUNDS];
    for (int i = 0; i < benchmark->plan->plain_rounds; i++)
        ratios[i] = benchmark->seconds[PLAIN][i] / benchmark->seconds[REFERENCE][i];
    return speed_quantile(ratios, benchmark->plan->plain_rounds, 0.5);
}

static Timing summarise(const Benchmark *benchmark) {
    Timing timing = {
        .known = true,
        .modelled = benchmark->processes[LEARNER].build->timer == TIMER_MODEL,
        .reference_seconds = speed_quantile(benchmark->seconds[REFERENCE], benchmark->rounds, 0.5),
        .plain_ratio = find_plain_ratio(benchmark),
        .ratio = speed_quantile(benchmark->ratios, benchmark->rounds, 0.5),
    };
    timing.seconds = timing.ratio * timing.reference_seconds;
    timing.plain_seconds = timing.plain_ratio * timing.reference_seconds;
    timing.implausible =
        timing.ratio < implausible_ratio || 2 * benchmark->disagreements > benchmark->rounds;
    // A model of a scaled-down GPU has no meaningful rate.
    double work = timing.modelled ? 0 : benchmark->bytes + benchmark->flops;
    timing.rate = work > 0 ? work / timing.seconds / 1e9 : timing.plain_seconds / timing.seconds;
    snprintf(timing.unit, sizeof timing.unit, "%s",
             work == 0              ? "x speed-up"
             : benchmark->bytes > 0 ? "GB/s"
                                    : "GFLOP/s");
    return timing;
}

// Noise must not cost points, so a loss needs clear evidence. Ratios with a small spread are clear
// enough, even at the threshold.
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
} SpeedResult;

static void add_case(const Benchmark *benchmark, SpeedResult *speed) {
    Verdict *verdict = benchmark->grading->verdict;
    Timing timing = summarise(benchmark);
    bool implausible = timing.implausible || verdict->timing.implausible;
    double share = speed_share(timing.ratio, timing.plain_ratio);
    if (timing.plain_ratio < SPEED_LEAST_GAIN) {
        speed->obstacle = benchmark->grading->platform.cores == 1 &&
                                  benchmark->processes[LEARNER].build->timer == TIMER_CPU
                              ? "one core cannot show this chapter's gain"
                              : "this machine does not show this chapter's gain";
    } else if (is_too_noisy(benchmark, &timing)) {
        speed->obstacle = "the machine is too noisy to tell; try again when it is quieter";
    } else if (speed->slowest == NULL || share < speed->share) {
        *speed = (SpeedResult){share, benchmark->test, speed->obstacle};
        verdict->timing = timing;
    }
    if (!verdict->timing.known)
        verdict->timing = timing;
    verdict->timing.implausible = implausible;
}

static bool run_case(Grading *grading, const Build *build, const char **programs, const Case *test,
                     SpeedResult *speed) {
    Benchmark *benchmark = memory_new(1, sizeof *benchmark);
    *benchmark = (Benchmark){.grading = grading, .test = test, .plan = &plans[build->timer]};
    for (int i = 0; i < PROGRAMS; i++) {
        benchmark->processes[i] = (TestProcess){.grading = grading,
                                                .build = build,
                                                .program = programs[i],
                                                .trusted = i != LEARNER,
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
        add_case(benchmark, speed);
    for (int i = 0; i < PROGRAMS; i++)
        test_process_free(&benchmark->processes[i]);
    free(benchmark);
    return going;
}

static void report_speed(Verdict *verdict, const SpeedResult *speed) {
    // Points lost in one case stay lost, whatever kept another from being graded.
    if (speed->slowest == NULL || (speed->obstacle != NULL && speed->share == 1)) {
        verdict_skip(verdict, CRITERION_SPEED, speed->obstacle ? CAUSE_MACHINE : CAUSE_GRADER,
                     speed->obstacle ? speed->obstacle : "check.c has no case to time here");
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
    if (speed->share < 1)
        explain_slowness(verdict, speed->slowest);
    free(summary);
}

double benchmark_run(Grading *grading) {
    const Build *build = grading->backend->timed_build(&grading->platform);
    pid_t helper = build_cache_prefetch(grading, CACHED_PLAIN, build);
    char *reference = build_cache_baseline(grading, CACHED_REFERENCE, build);
    build_cache_await(helper);
    char *plain = reference != NULL ? build_cache_baseline(grading, CACHED_PLAIN, build) : NULL;
    const char *programs[PROGRAMS] = {grading_program(grading, build), reference, plain};
    bool going = plain != NULL;
    if (going && build->timer != TIMER_MODEL && grading->options->await_quiet != NULL &&
        !grading->was_quiet) {
        grading->options->await_quiet(grading->options->context);
        grading->was_quiet = true;
    }
    SpeedResult speed = {0};
    for (int i = 0; i < grading->chapter->case_count && going; i++) {
        const Case *test = &grading->chapter->cases[i];
        if (test->use == (build->timer == TIMER_MODEL ? USE_MODELLED : USE_TIMED) &&
            grading_includes(grading, test))
            going = run_case(grading, build, programs, test, &speed);
    }
    if (going)
        report_speed(grading->verdict, &speed);
    free(plain);
    free(reference);
    return speed.share;
}
