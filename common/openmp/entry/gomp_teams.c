// gcc's calls for parallel regions, barriers, `single` and `cancel`.
#include "common/openmp/entry/probe.h"
#include "common/openmp/runtime/teams.h"

void GOMP_parallel(void (*body)(void *), void *data, unsigned wanted, unsigned flags) {
    (void)flags;
    teams_run(probe_runtime(), body, data, wanted, CALLER);
}

void GOMP_barrier(void) {
    teams_barrier(probe_runtime(), CALLER);
}

bool GOMP_barrier_cancel(void) {
    teams_barrier(probe_runtime(), CALLER);
    return false;
}

bool GOMP_single_start(void) {
    return teams_begin_single(probe_runtime(), CALLER);
}

void *GOMP_single_copy_start(void) {
    if (teams_begin_single(probe_runtime(), CALLER))
        return NULL;
    teams_barrier(probe_runtime(), CALLER);
    return probe_runtime()->current->team->copyprivate_data;
}

void GOMP_single_copy_end(void *data) {
    probe_runtime()->current->team->copyprivate_data = data;
    teams_barrier(probe_runtime(), CALLER);
}

// `cancel` does nothing unless OMP_CANCELLATION enables it.
bool GOMP_cancel(void) {
    if (probe_runtime()->settings.cancellation)
        probe_stop_unsupported(CALLER, "`cancel`");
    return false;
}

bool GOMP_cancellation_point(void) {
    return false;
}
