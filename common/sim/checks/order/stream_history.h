// The launches, copies and sets that the host has not yet waited for, and the order among them.
#pragma once

#include "common/base/stack.h"
#include "common/sim/checks/order/access_record.h"
#include "common/sim/checks/order/stream_order.h"
#include "common/sim/exec/interface/event.h"

struct Timeline {
    size_t stream; // From 1, once work has run in it.
    LogicalTime
        *latest; // [stream] The first time of the last work there that comes before this point.
    size_t stream_count;
    size_t operations_before; // So many of the program's first works are known to come before it.
};

typedef struct {
    LogicalTime first_time; // It owns the times from this one to the next work's.
    size_t stream;
    const char *kernel_name; // NULL for a copy or a set.
    Dim3 grid, block;
    Transfer transfer;
    Stack called_at; // Of a copy or a set.
} StreamOperation;

typedef struct {
    Timeline host;
    size_t stream_count;
    StreamOperation *operations; // The last is running.
    size_t operation_count, operations_forgotten;
    uint64_t *warp_ids; // [time - first_time] The block's number * BLOCK_MAX_WARPS + the warp's.
    LogicalTime first_time, next_time;

    // About the work that is running:
    const Timeline *stream;
    size_t first_concurrent; // The first of `operations` that does not come before it: itself, if
                             // all do.
    LogicalTime start;
    AccessRecord ordered_below; // Every stamp below this comes before it.
} StreamHistory;

void history_init(StreamHistory *history);
void history_free(StreamHistory *history);

// Starts the stream's next work, for the caller to describe.
StreamOperation *history_begin(StreamHistory *history, Timeline *stream);
void history_wait_for_all(StreamHistory *history);
// Whether the host has waited for all work so far.
bool history_is_complete(const StreamHistory *history);

// Gives a new time to a warp of the running kernel.
LogicalTime history_new_time(StreamHistory *history, uint64_t warp_id);

// These take a time that is not below the floor.
const StreamOperation *history_operation_at(const StreamHistory *history, LogicalTime time);

static inline uint64_t history_warp_at(const StreamHistory *history, LogicalTime time) {
    return history->warp_ids[time - history->first_time];
}

static inline bool timeline_includes(const Timeline *timeline, const StreamOperation *operation) {
    return operation->stream < timeline->stream_count &&
           operation->first_time <= timeline->latest[operation->stream];
}
