#include "grader/engine/score/speed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

// A wall clock is spoiled by whatever else the machine is doing, and CPU time is not. But CPU time
// sees no waiting, and a large team can hide a lot of it in small pieces. So the cost is the serial
// time plus the larger of the busiest thread's time and an even share of all of it, and never less
// than the wall-clock time that cannot be blamed on a shortage of cores.
double speed_cost(const TeamUsage *used, pid_t caller, int cores, double wall_seconds,
                  bool lenient) {
    if (used->count == 0)
        return wall_seconds;
    ThreadUsage first = {0}, busiest_other = {0};
    double delay = 0;
    int working = 0;
    for (int i = 0; i < used->count; i++) {
        const ThreadUsage *thread = &used->threads[i];
        delay += thread->delay_seconds;
        working += thread->cpu_seconds > 0.02 * used->cpu_seconds; // Not a sandbox's supervisor.
        if (thread->id == caller)
            first = *thread;
        else if (thread->cpu_seconds > busiest_other.cpu_seconds)
            busiest_other = *thread;
    }
    // Under a dynamic schedule, a thread that was kept off its core leaves its share to the others.
    // This allowance is not made where the team itself is larger than the cores.
    const ThreadUsage *busiest =
        first.cpu_seconds > busiest_other.cpu_seconds ? &first : &busiest_other;
    double allowance = lenient && working <= cores ? delay - busiest->delay_seconds : 0;
    double serial = fmax(0, first.cpu_seconds - busiest_other.cpu_seconds - allowance);
    double longest = busiest->cpu_seconds - serial - allowance / cores;
    double cost = serial + fmax(longest, (used->cpu_seconds - serial) / cores);
    return fmax(cost, wall_seconds - delay);
}

static int ascending(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double speed_quantile(const double *samples, int count, double fraction) {
    double *sorted = memcpy(memory_new(count, sizeof *sorted), samples, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ascending);
    double value = sorted[lround(fraction * (count - 1))];
    free(sorted);
    return value;
}

// A sign test: if the true median were at the threshold, each ratio would be as likely above it as
// below.
bool speed_is_clear(const double *ratios, int count) {
    int within = 0;
    for (int i = 0; i < count; i++)
        within += ratios[i] <= SPEED_FULL_MARKS;
    return fabs(within - count / 2.0) >= fmin(1.5 * sqrt(count), count / 2.0);
}

double speed_share(double ratio, double plain_ratio) {
    if (ratio <= SPEED_FULL_MARKS)
        return 1;
    if (!(ratio < plain_ratio))
        return 0;
    return log(plain_ratio / ratio) / log(plain_ratio / SPEED_FULL_MARKS);
}
