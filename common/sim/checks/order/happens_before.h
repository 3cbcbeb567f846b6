// Which accesses of a kernel are sure to come before which others.
//
// Barriers and __syncwarp are kept as plain times: all that the block, or the warp, did before
// that time comes first. Fences and flags are kept as Knowledge, and cost nothing until used. A
// fence gathers all that comes before it; a later atomic or volatile write leaves that at its
// address; an atomic or volatile read of the address learns it. The reader needs no fence of its
// own, because NVIDIA's last-block reduction has none.
#pragma once

#include "common/sim/checks/order/stream_history.h"
#include "common/sim/checks/order/sync_flags.h"

// What a thread, or a whole block, has learnt, and what its fences have gathered.
typedef struct {
    VectorClock *acquired;
    VectorClock *fenced_for_block; // By fences of any scope.
    VectorClock *fenced_for_all;
} FenceClocks;

typedef struct {
    uint64_t warp_id; // As in History.
    LaneMask lanes;
    LogicalTime time;   // Of its accesses now; 0 if it needs a new one.
    LogicalTime synced; // Its last __syncwarp of all lanes.
    LogicalTime (
        *lane_synced)[WARP_LANES]; // [lane][other] The same for parts of the warp, or NULL.
    FenceClocks *clocks;           // [lane] Since the last barrier, or NULL.
} WarpOrder;

typedef struct {
    StreamHistory *history;
    uint64_t number;
    int height;         // Of this launch's Knowledge.
    LogicalTime synced; // Its last barrier, or its start.
    FenceClocks clocks; // Of all its threads, up to the last barrier.
    int warp_count;
    WarpOrder warps[BLOCK_MAX_WARPS];
} BlockOrder;

void order_block_start(BlockOrder *block, StreamHistory *history, const Event *event);
void order_block_end(BlockOrder *block);
void order_barrier(BlockOrder *block);
void order_syncwarp(BlockOrder *block, WarpOrder *warp, LaneMask mask);
void order_fence(BlockOrder *block, WarpOrder *warp, LaneMask mask, MemoryScope scope);

// Whether a write by this lane has anything to leave at its address.
bool order_has_fenced(const BlockOrder *block, const WarpOrder *warp, int lane);
void order_release(const BlockOrder *block, const WarpOrder *warp, int lane, SyncFlag *flag);
void order_acquire(const BlockOrder *block, WarpOrder *warp, int lane, const SyncFlag *flag);

// The slow part of order_precedes.
bool order_has_acquired(const BlockOrder *block, const WarpOrder *warp, int lane, AccessRecord old);

static inline LogicalTime order_now(const BlockOrder *block, WarpOrder *warp) {
    if (warp->time < block->synced)
        warp->time = history_new_time(block->history, warp->warp_id);
    return warp->time;
}

// Whether `old`, which is not below the history's floor, comes before what the lane does now.
static inline bool order_precedes(const BlockOrder *block, const WarpOrder *warp, int lane,
                                  AccessRecord old) {
    const StreamHistory *history = block->history;
    LogicalTime time = record_time(old);
    if (time < history->start)
        return timeline_includes(history->stream, history_operation_at(history, time));
    uint64_t warp_id = history_warp_at(history, time);
    if (warp_id / BLOCK_MAX_WARPS == block->number && time < block->synced)
        return true;
    if (warp_id == warp->warp_id &&
        (record_lane(old) == lane || time < warp->synced ||
         (warp->lane_synced != NULL && time < warp->lane_synced[lane][record_lane(old)])))
        return true;
    return (warp->clocks != NULL || block->clocks.acquired != NULL) &&
           order_has_acquired(block, warp, lane, old);
}
