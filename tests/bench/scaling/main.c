// `make bench-scaling`: each OpenMP solution on one thread and on every core, in turns, and a
// profile of the whole team. A missed target is printed; outputs that differ fail. An argument
// keeps only the jobs whose names start with it.
//
// A virtual machine's cores may be halves of real ones. So each round also runs a separate copy of
// the one-thread job on every core: what those lose is the machine's doing, not the solution's.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/demo/scaling.h"
#include "tests/bench/scaling/copies.h"
#include "tests/bench/scaling/jobs.h"
#include "tests/bench/scaling/sampler.h"

enum { ROUNDS = 5, RUNS_A_ROUND = 3, SETTLE_MICROSECONDS = 30000 };
static const double target = 0.85, profile_seconds = 0.3;

typedef struct {
    double alone_seconds, team_seconds;
    Rates copies;
} Round;

// The first run of a team also wakes its threads, which slept while one worked alone.
static double best_seconds(const Job *job, int threads) {
    omp_set_num_threads(threads);
    double best = INFINITY;
    for (int run = 0; run < RUNS_A_ROUND; run++)
        best = fmin(best, job_seconds(job));
    return best;
}

static double gain(const Round *round) {
    return round->alone_seconds / round->team_seconds;
}

static int by_gain(const void *first, const void *second) {
    return (gain(first) > gain(second)) - (gain(first) < gain(second));
}

static void print_profile(const Job *job) {
    double shares[PLACE_COUNT];
    sampler_start();
    for (double seconds = 0; seconds < profile_seconds;)
        seconds += job_seconds(job);
    sampler_stop(shares);
    printf(" | %7.0f%% %6.0f%% %6.0f%%\n", 100 * shares[PLACE_SOLUTION],
           100 * shares[PLACE_COPYING], 100 * shares[PLACE_OPENMP]);
}

static bool measure(const Job *job, int cores) {
    Round rounds[ROUNDS];
    for (Round *round = rounds; round < rounds + ROUNDS; round++) {
        usleep(SETTLE_MICROSECONDS); // The last team's threads spin for a while before they sleep.
        round->alone_seconds = best_seconds(job, 1);
        double alone = job->digest(job->size);
        round->copies = copies_run(job, cores);
        round->team_seconds = best_seconds(job, cores);
        if (!(fabs(job->digest(job->size) - alone) <= 1e-9 * alone)) {
            printf("%s gives another output with %d threads than with one.\n", job->name, cores);
            return false;
        }
    }
    qsort(rounds, ROUNDS, sizeof *rounds, by_gain);
    const Round *middle = &rounds[ROUNDS / 2];
    const char *verdict = gain(middle) >= target * cores ? "met" : "missed";
    printf("%-16s %9ld %8.2f %8.3f %5.0f%% %4.0f to %3.0f %-6s | %5.0f%% %6.0f%%", job->name,
           job->size, 1e3 * middle->alone_seconds, 1e3 * middle->team_seconds,
           100 * gain(middle) / cores, 100 * gain(&rounds[0]) / cores,
           100 * gain(&rounds[ROUNDS - 1]) / cores, job->has_faster_file ? "" : verdict,
           100 * middle->alone_seconds * middle->copies.mean,
           100 * middle->alone_seconds * middle->copies.slowest);
    print_profile(job);
    return true;
}

int main(int argc, char **argv) {
    const char *wanted = argc > 1 ? argv[1] : "";
    int cores = demo_cores();
    if (cores == 1) {
        puts("1 skipped: there is only one core");
        return 0;
    }
    jobs_make_inputs();
    printf("Efficiency on %d cores: the median of %d rounds, and their range. The target is %.0f%% "
           "on 16.\n",
           cores, ROUNDS, 100 * target);
    printf("%-16s %9s %8s %8s %-25s | %6s %7s | %8s %7s %7s\n", "solution", "size", "1, ms",
           "all, ms", " efficiency", "copies", "slowest", "own code", "copying", "OpenMP");
    for (const Job *job = jobs; job->name != NULL; job++)
        if (strncmp(job->name, wanted, strlen(wanted)) == 0 && !measure(job, cores))
            return 1;
    return 0;
}
