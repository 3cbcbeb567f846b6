#include "common/sim/checks/order/happens_before.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/exec/interface/kernel_launch.h"

// A block's keys are its threads, then its warps, then the block as a whole.
enum {
    FIRST_WARP_KEY = BLOCK_MAX_WARPS * WARP_LANES,
    WHOLE_BLOCK_KEY = FIRST_WARP_KEY + BLOCK_MAX_WARPS,
    KEYS_PER_BLOCK = 2 * FIRST_WARP_KEY,
};

static uint64_t block_key(uint64_t owner) {
    return owner / BLOCK_MAX_WARPS * KEYS_PER_BLOCK + WHOLE_BLOCK_KEY;
}

static uint64_t warp_key(uint64_t owner) {
    return owner / BLOCK_MAX_WARPS * KEYS_PER_BLOCK + FIRST_WARP_KEY + owner % BLOCK_MAX_WARPS;
}

static uint64_t thread_key(uint64_t owner, int lane) {
    return owner / BLOCK_MAX_WARPS * KEYS_PER_BLOCK + owner % BLOCK_MAX_WARPS * WARP_LANES + lane;
}

static void news_merge(News *news, const News *other) {
    knowledge_merge(&news->learnt, other->learnt);
    knowledge_merge(&news->fenced_for_block, other->fenced_for_block);
    knowledge_merge(&news->fenced_for_all, other->fenced_for_all);
}

static void news_drop(News *news) {
    knowledge_drop(&news->learnt);
    knowledge_drop(&news->fenced_for_block);
    knowledge_drop(&news->fenced_for_all);
}

static News *news_of(WarpOrder *warp, int lane) {
    if (warp->news == NULL)
        warp->news = memory_new(WARP_LANES, sizeof(News));
    return &warp->news[lane];
}

// Neighbouring lanes mostly hold the very same maps, which need merging only once.
static void gather_news(News *all, const WarpOrder *warp, LaneMask mask) {
    const News *last = NULL;
    FOR_EACH_LANE(lane, mask) {
        if (last == NULL || memcmp(last, &warp->news[lane], sizeof *last) != 0)
            news_merge(all, &warp->news[lane]);
        last = &warp->news[lane];
    }
}

static void forget_lanes(WarpOrder *warp) {
    for (int lane = 0; warp->news != NULL && lane < WARP_LANES; lane++)
        news_drop(&warp->news[lane]);
    free(warp->news);
    free(warp->met);
    warp->news = NULL;
    warp->met = NULL;
}

void order_block_start(BlockOrder *block, History *history, const Event *event) {
    Dim3 grid = event->launch->grid;
    block->history = history;
    block->number = event->block->number;
    block->height = knowledge_height((uint64_t)grid.x * grid.y * grid.z * KEYS_PER_BLOCK - 1);
    block->synced = history->next_time;
    block->warp_count = event->block->warp_count;
    for (int i = 0; i < block->warp_count; i++) {
        int threads = event->block->thread_count - i * WARP_LANES;
        block->warps[i] = (WarpOrder){
            .owner = block->number * BLOCK_MAX_WARPS + i,
            .lanes = threads < WARP_LANES ? (1u << threads) - 1 : ~0u,
        };
    }
}

void order_block_end(BlockOrder *block) {
    for (int i = 0; i < block->warp_count; i++)
        forget_lanes(&block->warps[i]);
    news_drop(&block->news);
}

void order_barrier(BlockOrder *block) {
    block->synced = block->history->next_time;
    for (int i = 0; i < block->warp_count; i++) {
        WarpOrder *warp = &block->warps[i];
        if (warp->news != NULL)
            gather_news(&block->news, warp, warp->lanes);
        if (warp->news != NULL || warp->met != NULL)
            forget_lanes(warp);
    }
}

// Each lane also comes after all that the others had met before.
static void meet(WarpOrder *warp, LaneMask mask, Time now) {
    if (warp->met == NULL)
        warp->met = memory_new(WARP_LANES, sizeof *warp->met);
    Time met[WARP_LANES] = {0};
    FOR_EACH_LANE(lane, mask) {
        met[lane] = now;
        FOR_EACH_LANE(other, warp->lanes & ~mask) {
            if (met[other] < warp->met[lane][other])
                met[other] = warp->met[lane][other];
        }
    }
    FOR_EACH_LANE(lane, mask) {
        memcpy(warp->met[lane], met, sizeof met);
    }
}

void order_syncwarp(BlockOrder *block, WarpOrder *warp, LaneMask mask) {
    warp->time = 0;
    if (mask == warp->lanes)
        warp->synced = block->history->next_time;
    else
        meet(warp, mask, block->history->next_time);
    if (warp->news == NULL)
        return;
    News all = {0};
    gather_news(&all, warp, mask);
    FOR_EACH_LANE(lane, mask) {
        news_drop(&warp->news[lane]);
        news_merge(&warp->news[lane], &all);
    }
    news_drop(&all);
}

static void add_own_past(Knowledge **past, const BlockOrder *block, const WarpOrder *warp,
                         int lane) {
    knowledge_add(past, block->height, thread_key(warp->owner, lane), block->history->next_time);
    for (int other = 0; warp->met != NULL && other < WARP_LANES; other++)
        knowledge_add(past, block->height, thread_key(warp->owner, other), warp->met[lane][other]);
}

// Lanes that fence together are taken as one, so that a fence by every thread stays cheap.
void order_fence(BlockOrder *block, WarpOrder *warp, LaneMask mask, Scope scope) {
    Knowledge *past = NULL;
    knowledge_merge(&past, block->news.learnt);
    knowledge_add(&past, block->height, block_key(warp->owner), block->synced);
    knowledge_add(&past, block->height, warp_key(warp->owner),
                  mask == warp->lanes ? block->history->next_time : warp->synced);
    FOR_EACH_LANE(lane, mask) {
        knowledge_merge(&past, news_of(warp, lane)->learnt);
        if (mask != warp->lanes)
            add_own_past(&past, block, warp, lane);
    }
    FOR_EACH_LANE(lane, mask) {
        News *news = news_of(warp, lane);
        knowledge_drop(&news->fenced_for_block);
        knowledge_merge(&news->fenced_for_block, past);
        if (scope != SCOPE_BLOCK) {
            knowledge_drop(&news->fenced_for_all);
            knowledge_merge(&news->fenced_for_all, past);
        }
    }
    knowledge_drop(&past);
    warp->time = 0;
}

bool order_has_fenced(const BlockOrder *block, const WarpOrder *warp, int lane) {
    return block->news.fenced_for_block != NULL ||
           (warp->news != NULL && warp->news[lane].fenced_for_block != NULL);
}

static void leave_news(Flag *flag, const News *news) {
    knowledge_merge(&flag->for_all, news->fenced_for_all);
    if (news->fenced_for_block != news->fenced_for_all)
        knowledge_merge(&flag->for_block, news->fenced_for_block);
}

void order_release(const BlockOrder *block, const WarpOrder *warp, int lane, Flag *flag) {
    if (flag->block != block->number)
        knowledge_drop(&flag->for_block);
    flag->block = block->number;
    leave_news(flag, &block->news);
    if (warp->news != NULL)
        leave_news(flag, &warp->news[lane]);
}

void order_acquire(const BlockOrder *block, WarpOrder *warp, int lane, const Flag *flag) {
    News *news = news_of(warp, lane);
    knowledge_merge(&news->learnt, flag->for_all);
    if (flag->block == block->number)
        knowledge_merge(&news->learnt, flag->for_block);
}

static bool knows(const Knowledge *knowledge, uint64_t owner, Stamp old) {
    Time time = stamp_time(old);
    return time < knowledge_get(knowledge, thread_key(owner, stamp_lane(old))) ||
           time < knowledge_get(knowledge, warp_key(owner)) ||
           time < knowledge_get(knowledge, block_key(owner));
}

bool order_has_learnt(const BlockOrder *block, const WarpOrder *warp, int lane, Stamp old) {
    uint64_t owner = history_owner(block->history, stamp_time(old));
    return knows(block->news.learnt, owner, old) ||
           (warp->news != NULL && knows(warp->news[lane].learnt, owner, old));
}
