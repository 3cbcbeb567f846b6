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
    Knowledge *learnt;
    Knowledge *fenced_for_block; // By fences of any scope.
    Knowledge *fenced_for_all;
} News;

typedef struct {
    uint64_t owner; // As in History.
    LaneMask lanes;
    Time time;               // Of its accesses now; 0 if it needs a new one.
    Time synced;             // Its last __syncwarp of all lanes.
    Time (*met)[WARP_LANES]; // [lane][other] The same for parts of the warp, or NULL.
    News *news;              // [lane] Since the last barrier, or NULL.
} WarpOrder;

typedef struct {
    History *history;
    uint64_t number;
    int height;  // Of this launch's Knowledge.
    Time synced; // Its last barrier, or its start.
    News news;   // Of all its threads, up to the last barrier.
    int warp_count;
    WarpOrder warps[BLOCK_MAX_WARPS];
} BlockOrder;

void order_block_start(BlockOrder *block, History *history, const Event *event);
void order_block_end(BlockOrder *block);
void order_barrier(BlockOrder *block);
void order_syncwarp(BlockOrder *block, WarpOrder *warp, LaneMask mask);
void order_fence(BlockOrder *block, WarpOrder *warp, LaneMask mask, Scope scope);

// Whether a write by this lane has anything to leave at its address.
bool order_has_fenced(const BlockOrder *block, const WarpOrder *warp, int lane);
void order_release(const BlockOrder *block, const WarpOrder *warp, int lane, Flag *flag);
void order_acquire(const BlockOrder *block, WarpOrder *warp, int lane, const Flag *flag);

// The slow part of order_precedes.
bool order_has_learnt(const BlockOrder *block, const WarpOrder *warp, int lane, Stamp old);

static inline Time order_now(const BlockOrder *block, WarpOrder *warp) {
    if (warp->time < block->synced)
        warp->time = history_tick(block->history, warp->owner);
    return warp->time;
}

// Whether `old`, which is not below the history's floor, comes before what the lane does now.
static inline bool order_precedes(const BlockOrder *block, const WarpOrder *warp, int lane,
                                  Stamp old) {
    const History *history = block->history;
    Time time = stamp_time(old);
    if (time < history->start)
        return timeline_holds(history->stream, history_work_at(history, time));
    uint64_t owner = history_owner(history, time);
    if (owner / BLOCK_MAX_WARPS == block->number && time < block->synced)
        return true;
    if (owner == warp->owner && (stamp_lane(old) == lane || time < warp->synced ||
                                 (warp->met != NULL && time < warp->met[lane][stamp_lane(old)])))
        return true;
    return (warp->news != NULL || block->news.learnt != NULL) &&
           order_has_learnt(block, warp, lane, old);
}
