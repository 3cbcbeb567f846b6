// Counts readings of the host's clocks, so that the server can notice a launch that is timed with
// no wait. simcc links with --wrap for each of these functions: see host_blocks.c.
#include <sys/time.h>
#include <time.h>

#include "common/sim/client/connection/client.h"

#define WEAK __attribute__((weak))
WEAK clock_t __real_clock(void);
WEAK int __real_clock_gettime(clockid_t which, struct timespec *now);
WEAK int __real_gettimeofday(struct timeval *now, void *zone);

WEAK clock_t __wrap_clock(void) {
    client_count_clock_reading();
    return __real_clock();
}

WEAK int __wrap_clock_gettime(clockid_t which, struct timespec *now) {
    client_count_clock_reading();
    return __real_clock_gettime(which, now);
}

WEAK int __wrap_gettimeofday(struct timeval *now, void *zone) {
    client_count_clock_reading();
    return __real_gettimeofday(now, zone);
}

// C++'s clocks are written out here, since a weak reference would not keep its library linked.
static int64_t nanoseconds(clockid_t which) {
    struct timespec now;
    __wrap_clock_gettime(which, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

WEAK int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv(void) {
    return nanoseconds(CLOCK_MONOTONIC);
}

WEAK int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv(void) {
    return nanoseconds(CLOCK_REALTIME);
}
