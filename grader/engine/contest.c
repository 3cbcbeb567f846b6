#include "grader/engine/contest.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "grader/engine/speed.h"
#include "grader/engine/store.h"
#include "grader/engine/trial.h"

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
    Subject subjects[RUNNERS];
    double seconds[RUNNERS][MOST_ROUNDS];
    double ratios[MOST_ROUNDS];
    int rounds;
    int disagreements; // Rounds in which the learner's own clock told another story.
    double bytes, flops;
} Contest;

static void report_rival(Contest *contest, const Subject *rival) {
    bool machine = rival->reply.set_up_failed || rival->ending == ENDING_STARVED;
    char *detail =
        text_format("%s%s", rival->reply.error, text_chars(&rival->process.streams[STREAM_ERRORS]));
    grading_abandon(contest->grading, machine ? CAUSE_MACHINE : CAUSE_GRADER,
                    "the reference or the plain version failed a timed case", detail);
    free(detail);
}

// Warm-up rounds have negative numbers.
static bool take_turn(Contest *contest, int runner, int round) {
    Subject *subject = &contest->subjects[runner];
    Trial trial = trial_run(contest->grading, subject, contest->test, round);
    const Count *modelled = counts_find(&subject->testimony.counts, "modelled_seconds");
    if (subject->build == BUILD_SIMULATED)
        subject->seconds = modelled != NULL ? modelled->total : INFINITY;
    if (!trial.right && runner != LEARNER)
        report_rival(contest, subject);
    if (round >= 0) {
        contest->seconds[runner][round] = fmax(subject->seconds, 1e-12);
        contest->disagreements += runner == LEARNER && subject->clocks_disagree;
    }
    contest->bytes = trial.bytes;
    contest->flops = trial.flops;
    return trial.right && !trial.unsafe;
}

static bool run_round(Contest *contest, int round, Random *order) {
    int first = (int)random_between(order, LEARNER, REFERENCE);
    if (!take_turn(contest, first, round) ||
        !take_turn(contest, LEARNER + REFERENCE - first, round))
        return false;
    // The plain version's time needs less care.
    if (round < contest->plan->plain_rounds && !take_turn(contest, PLAIN, round))
        return false;
    if (round >= 0)
        contest->ratios[contest->rounds++] =
            contest->seconds[LEARNER][round] / contest->seconds[REFERENCE][round];
    return true;
}

static bool wants_another_round(const Contest *contest, double elapsed_seconds) {
    const Plan *plan = contest->plan;
    if (contest->rounds < plan->plain_rounds)
        return true;
    bool clear = speed_is_clear(contest->ratios, contest->rounds);
    bool far_behind = speed_quantile(contest->ratios, contest->rounds, 0) > 3 * SPEED_FULL_MARKS;
    if (contest->rounds == plan->most_rounds || far_behind ||
        (clear && elapsed_seconds > patience_seconds))
        return false;
    return contest->rounds < plan->rounds || !clear;
}

// A machine's speed drifts, so the plain version is held against the reference of the same round.
static double find_plain_ratio(const Contest *contest) {
    double ratios[MOST_ROUNDS];
    for (int i = 0; i < contest->plan->plain_rounds; i++)
        ratios[i] = contest->seconds[PLAIN][i] / contest->seconds[REFERENCE][i];
    return speed_quantile(ratios, contest->plan->plain_rounds, 0.5);
}

static Timing summarise(const Contest *contest) {
    Timing timing = {
        .known = true,
        .modelled = contest->subjects[LEARNER].build == BUILD_SIMULATED,
        .reference_seconds = speed_quantile(contest->seconds[REFERENCE], contest->rounds, 0.5),
        .plain_ratio = find_plain_ratio(contest),
        .ratio = speed_quantile(contest->ratios, contest->rounds, 0.5),
    };
    timing.seconds = timing.ratio * timing.reference_seconds;
    timing.plain_seconds = timing.plain_ratio * timing.reference_seconds;
    timing.implausible =
        timing.ratio < implausible_ratio || 2 * contest->disagreements > contest->rounds;
    // A model of a scaled-down GPU has no rate worth quoting.
    double work = timing.modelled ? 0 : contest->bytes + contest->flops;
    timing.rate = work > 0 ? work / timing.seconds / 1e9 : timing.plain_seconds / timing.seconds;
    snprintf(timing.unit, sizeof timing.unit, "%s",
             work == 0            ? "x speed-up"
             : contest->bytes > 0 ? "GB/s"
                                  : "GFLOP/s");
    return timing;
}

// Noise may cost the learner nothing, so a loss of points needs clear evidence. Ratios that lie
// close together are clear enough, even on the line.
static bool is_too_noisy(const Contest *contest, const Timing *timing) {
    double spread = speed_quantile(contest->ratios, contest->rounds, 0.75) /
                    speed_quantile(contest->ratios, contest->rounds, 0.25);
    return timing->known && spread > 1.15 && !speed_is_clear(contest->ratios, contest->rounds);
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

static void score(const Contest *contest, Standing *standing) {
    Verdict *verdict = contest->grading->verdict;
    Timing timing = summarise(contest);
    bool implausible = timing.implausible || verdict->timing.implausible;
    double share = speed_share(timing.ratio, timing.plain_ratio);
    if (timing.plain_ratio < SPEED_LEAST_GAIN) {
        standing->obstacle = contest->grading->cores == 1 && !contest->grading->files->cuda
                                 ? "one core cannot show this chapter's gain"
                                 : "this machine does not show this chapter's gain";
    } else if (is_too_noisy(contest, &timing)) {
        standing->obstacle = "the machine is too noisy to tell; try again when it is quieter";
    } else if (standing->slowest == NULL || share < standing->share) {
        *standing = (Standing){share, contest->test, standing->obstacle};
        verdict->timing = timing;
    }
    if (!verdict->timing.known)
        verdict->timing = timing;
    verdict->timing.implausible = implausible;
}

static bool run_case(Grading *grading, Build build, char **programs, const Case *test,
                     Standing *standing) {
    Contest *contest = memory_new(1, sizeof *contest);
    *contest = (Contest){.grading = grading, .test = test, .plan = &plans[build]};
    for (int i = 0; i < RUNNERS; i++) {
        contest->subjects[i] = (Subject){.grading = grading,
                                         .build = build,
                                         .program = programs[i],
                                         .for_speed = true,
                                         .is_plain = i == PLAIN};
        subject_start(&contest->subjects[i], test);
    }
    Random order = {grading->options->seed};
    double started = usage_now_seconds();
    bool going = true;
    for (int round = -contest->plan->warm_ups;
         going && wants_another_round(contest, usage_now_seconds() - started); round++)
        going = run_round(contest, round, &order);
    if (going)
        score(contest, standing);
    for (int i = 0; i < RUNNERS; i++)
        subject_free(&contest->subjects[i]);
    free(contest);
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

double contest_run(Grading *grading) {
    Build build = !grading->files->cuda ? BUILD_NATIVE
                  : grading->gpu.usable ? BUILD_GPU
                                        : BUILD_SIMULATED;
    Text error = {0};
    pid_t helper = store_start_ahead(grading, "plain", build);
    char *programs[RUNNERS] = {grading->programs[build],
                               store_rival(grading, "reference", build, &error)};
    store_await(helper);
    programs[PLAIN] = store_rival(grading, "plain", build, &error);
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
