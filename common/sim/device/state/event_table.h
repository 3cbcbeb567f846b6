// CUDA's events: positions in a stream, for waiting and for timing.
#pragma once

#include "common/sim/device/state/queue.h"

typedef struct {
    unsigned flags;
    HandleOrigin origin;
    bool destroyed, recorded;
    bool was_queried; // Since it was last recorded.
    StreamPosition mark;
} CudaEvent;

typedef struct Events {
    CudaEvent *all; // Destroyed ones too.
    size_t count;
} Events;

cudaEvent_t event_table_add(Events *events, unsigned flags, HandleOrigin origin);
// Reports a handle that names no event, and returns NULL.
CudaEvent *event_table_find(Simulator *sim, cudaEvent_t handle);
void event_table_destroy(CudaEvent *event);
void event_table_destroy_all(Events *events);
