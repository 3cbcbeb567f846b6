// The launches, copies and sets that the host has not yet waited for, and the order among them.
#pragma once

#include "common/base/stack.h"
#include "common/sim/checks/order/access_record.h"
#include "common/sim/checks/order/stream_order.h"
#include "common/sim/exec/interface/event.h"

struct Timeline {
    size_t stream; // From 1, once work has run in it.
    Time *latest;  // [stream] The first time of the last work there that comes before this point.
    size_t stream_count;
    size_t works_before; // So many of the program's first works are known to come before it.
};

typedef struct {
    Time first_time; // It owns the times from this one to the next work's.
    size_t stream;
    const char *kernel_name; // NULL for a copy or a set.
    Dim3 grid, block;
    Transfer transfer;
    Stack called_at; // Of a copy or a set.
} Work;

typedef struct {
    Timeline host;
    size_t stream_count;
    Work *works; // The last is running.
    size_t work_count, works_forgotten;
    uint64_t *owners; // [time - first_time] The block's number * BLOCK_MAX_WARPS + the warp's.
    Time first_time, next_time;

    // About the work that is running:
    const Timeline *stream;
    size_t first_rival; // The first of `works` that does not come before it: itself, if all do.
    Time start;
    Stamp floor; // Every stamp below this comes before it.
} History;

void history_init(History *history);
void history_free(History *history);

// Starts the stream's next work, for the caller to describe.
Work *history_begin(History *history, Timeline *stream);
void history_wait_for_all(History *history);
// Whether the host has waited for all work so far.
bool history_is_settled(const History *history);

// Gives a new time to a warp of the running kernel.
Time history_tick(History *history, uint64_t owner);

// These take a time that is not below the floor.
const Work *history_work_at(const History *history, Time time);

static inline uint64_t history_owner(const History *history, Time time) {
    return history->owners[time - history->first_time];
}

static inline bool timeline_holds(const Timeline *timeline, const Work *work) {
    return work->stream < timeline->stream_count &&
           work->first_time <= timeline->latest[work->stream];
}
