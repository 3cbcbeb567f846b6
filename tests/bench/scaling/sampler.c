#include "tests/bench/scaling/sampler.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

// The period is a prime, so that it does not keep step with a job that repeats.
enum { PERIOD_NANOSECONDS = 999983, MOST_SAMPLES = 1 << 18 };

static void *samples[MOST_SAMPLES];
static atomic_int sample_count;
static _Thread_local timer_t timer;

static void take_sample(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    const mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    int index = sample_count++;
    if (index >= MOST_SAMPLES)
        return;
#ifdef __x86_64__
    samples[index] = (void *)machine->gregs[REG_RIP];
#else
    samples[index] = (void *)machine->pc;
#endif
}

void sampler_start(void) {
    sample_count = 0;
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGPROF, &action, NULL);
#pragma omp parallel
    {
        struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
        event._sigev_un._tid = gettid();
        struct timespec period = {.tv_nsec = PERIOD_NANOSECONDS};
        if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) {
            perror("timer_create");
            exit(1);
        }
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    }
}

static Place place_of(void *address) {
    Dl_info library;
    if (dladdr(address, &library) == 0)
        return PLACE_SOLUTION;
    return strstr(library.dli_fname, "libgomp") != NULL   ? PLACE_OPENMP
           : strstr(library.dli_fname, "libc.so") != NULL ? PLACE_COPYING
                                                          : PLACE_SOLUTION;
}

void sampler_stop(double shares[PLACE_COUNT]) {
#pragma omp parallel
    timer_delete(timer);
    int count = sample_count < MOST_SAMPLES ? sample_count : MOST_SAMPLES;
    memset(shares, 0, PLACE_COUNT * sizeof *shares);
    for (int i = 0; i < count; i++)
        shares[place_of(samples[i])] += 1.0 / count;
}
