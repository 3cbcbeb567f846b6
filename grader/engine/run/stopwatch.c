#include "grader/engine/run/stopwatch.h"

#include <math.h>
#include <stdlib.h>
#include <sys/random.h>

#include "grader/engine/score/speed.h"

static const double batch_seconds = 0.02; // Long enough that our messages are lost in it.
enum { MOST_BATCH_CALLS = 2000 };

struct Stopwatch {
    Mode mode;
    int threads;
    double wall_seconds, own_delay_seconds;
    TeamUsage before, after;
};

Stopwatch *stopwatch_start(const TestProcess *tested, const Run *run) {
    Stopwatch *watch = memory_new(1, sizeof *watch);
    watch->mode = run->call.mode;
    watch->threads = run->threads;
    if (watch->mode == MODE_TIMED_CPU)
        usage_of_threads(&tested->tree, &watch->before);
    return watch;
}

static bool time_exchange(Stopwatch *watch, TestProcess *tested, const void *message,
                          size_t bytes) {
    double delay = watch->mode == MODE_CHECKED ? 0 : usage_own_delay_seconds();
    double started = usage_now_seconds();
    process_send(&tested->process, message, bytes);
    bool answered = test_process_await_reply(tested);
    watch->wall_seconds = usage_now_seconds() - started;
    watch->own_delay_seconds = watch->mode == MODE_CHECKED ? 0 : usage_own_delay_seconds() - delay;
    return answered;
}

// The length is a secret, so that code cannot know which call is the one that is checked.
static long choose_calls(const TestProcess *tested, const Call *call) {
    for (int i = 0; i < call->array_count; i++)
        if (call->arrays[i].place != ON_DEVICE)
            return 1;
    unsigned secret = 0;
    if (getrandom(&secret, sizeof secret, 0) < 0 || tested->batch_calls == 0)
        return 2;
    return tested->batch_calls + secret % (tested->batch_calls / 8 + 2);
}

static bool time_batch(Stopwatch *watch, TestProcess *tested, const Call *call) {
    long calls = choose_calls(tested, call);
    process_send(&tested->process, call, sizeof *call);
    if (!test_process_await_reply(tested) || tested->reply.set_up_failed)
        return tested->status == PROCESS_REPLIED;
    if (!time_exchange(watch, tested, &calls, sizeof calls))
        return false;
    double wall = watch->wall_seconds, inside = tested->reply.event_seconds;
    tested->seconds = wall / (double)calls;
    tested->clocks_disagree = !(fabs(wall - inside) < 0.25 * wall + 0.002);
    tested->batch_calls = (long)fmin(ceil(batch_seconds / tested->seconds), MOST_BATCH_CALLS);
    return test_process_await_reply(tested);
}

bool stopwatch_call(Stopwatch *watch, TestProcess *tested, const Call *call) {
    return watch->mode == MODE_TIMED_GPU ? time_batch(watch, tested, call)
                                         : time_exchange(watch, tested, call, sizeof *call);
}

// Leaves in `after` what was used since `before`.
static void subtract(TeamUsage *after, const TeamUsage *before) {
    after->cpu_seconds -= before->cpu_seconds;
    for (int i = 0; i < after->count; i++) {
        for (int j = 0; j < before->count; j++) {
            if (after->threads[i].id == before->threads[j].id) {
                after->threads[i].cpu_seconds -= before->threads[j].cpu_seconds;
                after->threads[i].delay_seconds -= before->threads[j].delay_seconds;
            }
        }
    }
}

// Where the kernel keeps no figures for threads, the busiest is left at 0.
static CallClocks read_clocks(const Stopwatch *watch, double cost_seconds) {
    const double shortest = 1e-9; // So that each can be divided by.
    CallClocks clocks = {.cost_seconds = fmax(cost_seconds, shortest),
                         .wall_seconds = watch->wall_seconds,
                         .cpu_seconds = fmax(watch->after.cpu_seconds, shortest)};
    for (int i = 0; i < watch->after.count; i++)
        clocks.busiest_seconds = fmax(clocks.busiest_seconds, watch->after.threads[i].cpu_seconds);
    return clocks;
}

void stopwatch_stop(Stopwatch *watch, TestProcess *tested) {
    if (watch->mode == MODE_TIMED_CPU) {
        usage_of_threads(&tested->tree, &watch->after);
        subtract(&watch->after, &watch->before);
        // The harness's own thread is the first of the last process: a sandbox's come before it.
        pid_t first = tested->tree.count ? tested->tree.members[tested->tree.count - 1] : 0;
        tested->seconds =
            speed_cost(&watch->after, first, watch->threads,
                       watch->wall_seconds - watch->own_delay_seconds, !tested->is_plain);
        tested->clocks = read_clocks(watch, tested->seconds);
    }
    free(watch);
}
