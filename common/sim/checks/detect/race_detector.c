#include "common/sim/checks/detect/race_detector.h"

#include <string.h>

#include "common/sim/checks/report/race_report.h"

#define INLINE static inline __attribute__((always_inline))

static uint64_t flag_key(const Visit *visit, int lane) {
    uint64_t address = visit->event->access.address[lane];
    if (visit->allocation != NULL)
        return address;
    return UINT64_C(1) << 63 | visit->block->order.number << ADDRESS_OFFSET_BITS |
           address_offset(address);
}

INLINE bool precedes(const Visit *visit, int lane, Stamp old) {
    return old < visit->floor || order_precedes(&visit->block->order, visit->warp, lane, old);
}

static bool is_atomic(Touch touch) {
    return touch == TOUCH_ATOMIC_READ || touch_updates(touch);
}

// Whether two accesses, neither of them plain, are a way of talking that is meant to be unordered.
static bool is_signalling(const Visit *visit, Stamp now, Stamp old) {
    Touch a = stamp_touch(now), b = stamp_touch(old);
    Reach reach = race_reach(visit, old);
    if (a == TOUCH_GUESS || b == TOUCH_GUESS)
        return touch_updates(a) || touch_updates(b);
    if (a == TOUCH_BLOCK_ATOMIC || b == TOUCH_BLOCK_ATOMIC)
        return reach <= REACH_BLOCK;
    if (is_atomic(a) || is_atomic(b) || (a == TOUCH_FLAG_WRITE && b == TOUCH_FLAG_WRITE))
        return true;
    if (a != TOUCH_POLL && b != TOUCH_POLL)
        return false;
    // With no fence, a polled word can still carry its own message, as in a decoupled look-back.
    return a == TOUCH_FLAG_WRITE || b == TOUCH_FLAG_WRITE ||
           (visit->allocation != NULL && reach > REACH_WARP);
}

// The thread that drew the last ticket, or saw the flag go up, may reset it with a plain store:
// it has seen the others' writes, although they came after their fences.
static bool has_observed(const Visit *visit, const Page *page, size_t cell, Stamp now, Stamp old) {
    int lane = stamp_lane(now);
    bool is_flag = flags_find(&visit->checks->flags, flag_key(visit, lane)) != NULL;
    if (!touch_updates(stamp_touch(old)) && stamp_touch(old) != TOUCH_FLAG_WRITE)
        return false;
    if (race_reach(visit, old) == REACH_STREAMS || !(is_flag || touch_writes(stamp_touch(now))))
        return false;
    for (Plane plane = PLANE_READ; plane < PLANE_COUNT; plane++) {
        Stamp seen = page_stamp(page, plane, cell);
        Touch touch = stamp_touch(seen);
        if (seen >= stamp_floor(visit->checks->history.start) &&
            (is_atomic(touch) || touch == TOUCH_POLL) && precedes(visit, lane, seen) &&
            (visit->allocation != NULL || seen >= visit->floor))
            return true;
    }
    return false;
}

// Memory does not yet have what the lower lanes of this very store write.
static bool stores_same_value(const Visit *visit, int lane) {
    const WarpAccess *access = &visit->event->access;
    const uint8_t *before = visit->allocation != NULL
                                ? access->before[lane]
                                : visit->block->shared.values + visit_offset(visit, lane);
    for (LaneMask lower = visit->mask & ((1u << lane) - 1); lower != 0;) {
        int other = last_lane(lower);
        if (access->address[other] == access->address[lane]) {
            before = access->stored[other];
            break;
        }
        lower ^= 1u << other;
    }
    return memcmp(before, access->stored[lane], access->bytes) == 0;
}

static Clash clash_of(const Visit *visit, const Page *page, size_t cell, Stamp now, Stamp old) {
    Touch a = stamp_touch(now), b = stamp_touch(old);
    if (!touch_writes(a) || !touch_writes(b) || touch_updates(a) || touch_updates(b))
        return CLASH_PLAIN;
    for (Plane plane = PLANE_READ; plane <= PLANE_LATER_READ; plane++) {
        Stamp read = page_stamp(page, plane, cell);
        if (read >= visit->floor && stamp_site(read) == visit->site &&
            stamp_site(old) == visit->site)
            return CLASH_LOST_UPDATE;
    }
    return stores_same_value(visit, stamp_lane(now)) ? CLASH_SAME_VALUE : CLASH_PLAIN;
}

static void judge(const Visit *visit, const Page *page, size_t cell, Stamp now, Stamp old) {
    if (!touch_is_plain(stamp_touch(now)) && !touch_is_plain(stamp_touch(old)) &&
        is_signalling(visit, now, old))
        return;
    if (!has_observed(visit, page, cell, now, old))
        race_report(visit, now, old, clash_of(visit, page, cell, now, old));
}

INLINE void compare(const Visit *visit, const Page *page, Plane plane, size_t cell, Stamp now) {
    Stamp old = page_stamp(page, plane, cell);
    if (old < visit->floor ||
        (stamp_touch(old) == TOUCH_ATOMIC && stamp_touch(now) == TOUCH_ATOMIC))
        return;
    if (!precedes(visit, stamp_lane(now), old))
        judge(visit, page, cell, now, old);
}

// A stamp that comes before this one has no more to tell: whatever races with it races with this.
INLINE void keep(const Visit *visit, Page *page, Plane plane, size_t cell, Stamp now) {
    Stamp *oldest = page_cell(page, plane, cell);
    if (precedes(visit, stamp_lane(now), *oldest))
        *oldest = now;
    else
        *page_cell(page, plane + 1, cell) = now;
}

INLINE void visit_cell(const Visit *visit, Page *page, size_t cell, Stamp now, Plane plane) {
    compare(visit, page, PLANE_WRITE, cell, now);
    if (page->planes[PLANE_ATOMIC] != NULL) {
        compare(visit, page, PLANE_ATOMIC, cell, now);
        compare(visit, page, PLANE_LATER_ATOMIC, cell, now);
    }
    if (plane != PLANE_READ && page->planes[PLANE_READ] != NULL) {
        compare(visit, page, PLANE_READ, cell, now);
        compare(visit, page, PLANE_LATER_READ, cell, now);
    }
    if (plane == PLANE_WRITE)
        *page_cell(page, PLANE_WRITE, cell) = now;
    else
        keep(visit, page, plane, cell, now);
}

// The cells that one lane's access covers.
typedef struct {
    Page *page;
    size_t first, end;
} Cells;

INLINE Cells cells_at(Shadow *shadow, size_t offset, int bytes) {
    Page *page = &shadow->pages[offset / PAGE_BYTES];
    if (bytes >> page_cell_shift(page) == 0)
        page_split_cells(page, bytes);
    size_t first = offset % PAGE_BYTES >> page_cell_shift(page);
    return (Cells){page, first, first + (bytes >> page_cell_shift(page))};
}

// How many lanes, from this one on, each take the next cell of its page.
INLINE int count_side_by_side(const Visit *visit, LaneMask mask, int lane, Cells cells) {
    const WarpAccess *access = &visit->event->access;
    if (cells.end != cells.first + 1)
        return 1;
    size_t most = __builtin_ctzll(~(uint64_t)(mask >> lane)), count = 1;
    size_t room = (PAGE_BYTES >> page_cell_shift(cells.page)) - cells.first;
    most = most < room ? most : room;
    const uint64_t *address = access->address + lane;
    while (count < most && address[count] - address[count - 1] == (uint64_t)access->bytes)
        count++;
    return count;
}

INLINE bool are_old(const Visit *visit, Cells cells, Plane plane) {
    const Stamp *stamps = cells.page->planes[plane];
    for (size_t cell = cells.first; stamps != NULL && cell < cells.end; cell++)
        if (stamps[cell] >= visit->floor)
            return false;
    return true;
}

// Stamps a cell for each lane, all at once, if nothing in those cells could race with them.
INLINE bool stamp_side_by_side(const Visit *visit, Cells cells, Stamp now, Plane plane) {
    if (!are_old(visit, cells, PLANE_WRITE) || cells.page->planes[PLANE_ATOMIC] != NULL ||
        !are_old(visit, cells, PLANE_READ) ||
        (plane != PLANE_READ && !are_old(visit, cells, PLANE_LATER_READ)))
        return false;
    Stamp *stamps = page_cell(cells.page, plane, cells.first);
    for (size_t i = 0; i < cells.end - cells.first; i++)
        stamps[i] = now + i;
    return true;
}

// This is the checks' inner loop. It is inlined so that each plane gets a copy with no spare tests.
INLINE void visit_lanes(const Visit *visit, LaneMask mask, Touch touch, Plane plane) {
    Stamp stamp = stamp_make(order_now(&visit->block->order, visit->warp), visit->site, touch);
    while (mask != 0) {
        int lane = first_lane(mask);
        Cells cells =
            cells_at(visit->shadow, visit_offset(visit, lane), visit->event->access.bytes);
        int lanes = count_side_by_side(visit, mask, lane, cells);
        int step = lanes > 1; // Or else all the cells are this one lane's.
        mask &= ~(UINT32_MAX >> (WARP_LANES - lanes) << lane);
        cells.end += lanes - 1;
        if (lanes > 1 && stamp_side_by_side(visit, cells, stamp + lane, plane))
            continue;
        for (size_t cell = cells.first; cell < cells.end; cell++, lane += step)
            visit_cell(visit, cells.page, cell, stamp + lane, plane);
    }
}

static void visit_reads(const Visit *visit, LaneMask mask, Touch touch) {
    const WarpAccess *access = &visit->event->access;
    // A cell keeps only two readers, and without partial syncs the others fare as these two do.
    if (mask != 0 && access->lowest == access->highest && visit->warp->met == NULL &&
        visit->warp->news == NULL)
        mask = 1u << first_lane(mask) | 1u << last_lane(mask);
    visit_lanes(visit, mask, touch, PLANE_READ);
}

static void visit_writes(const Visit *visit, LaneMask mask, Touch touch) {
    visit_lanes(visit, mask, touch, PLANE_WRITE);
}

static void acquire(const Visit *visit) {
    FOR_EACH_LANE(lane, visit->checks->flags.count > 0 ? visit->mask : 0) {
        const Flag *flag = flags_find(&visit->checks->flags, flag_key(visit, lane));
        if (flag != NULL)
            order_acquire(&visit->block->order, visit->warp, lane, flag);
    }
}

// Returns the lanes that had fenced.
static LaneMask release(const Visit *visit, LaneMask mask) {
    const BlockOrder *order = &visit->block->order;
    LaneMask fenced = 0;
    if (visit->warp->news == NULL && order->news.fenced_for_block == NULL)
        return 0;
    FOR_EACH_LANE(lane, mask) {
        if (!order_has_fenced(order, visit->warp, lane))
            continue;
        order_release(order, visit->warp, lane,
                      flags_add(&visit->checks->flags, flag_key(visit, lane)));
        fenced |= 1u << lane;
    }
    return fenced;
}

static void visit_volatile(const Visit *visit) {
    if (visit->event->access.kind == ACCESS_LOAD) {
        visit->checks->has_signalled |= visit_usage(visit).decides_branch;
        acquire(visit);
        visit_reads(visit, visit->mask,
                    visit_usage(visit).decides_branch ? TOUCH_POLL : TOUCH_VOLATILE_READ);
        return;
    }
    LaneMask fenced = release(visit, visit->mask);
    visit_writes(visit, fenced, TOUCH_FLAG_WRITE);
    visit_writes(visit, visit->mask & ~fenced, TOUCH_VOLATILE_WRITE);
}

static void visit_atomic(const Visit *visit) {
    const WarpAccess *access = &visit->event->access;
    LaneMask writers = access->kind == ACCESS_LOAD    ? 0
                       : access->kind == ACCESS_STORE ? visit->mask
                                                      : visit->mask & access->written;
    if (access->order == ORDER_RELEASE || access->order == ORDER_ACQUIRE_RELEASE)
        order_fence(&visit->block->order, visit->warp, visit->mask, access->scope);
    visit->checks->has_used_global_atomics |= visit->allocation != NULL;
    release(visit, writers);
    if (access->kind == ACCESS_LOAD || (access->kind == ACCESS_ATOMIC && access->returns_value)) {
        visit->checks->has_signalled |= access->is_exchange || visit_usage(visit).is_compared;
        acquire(visit);
    }
    visit_reads(visit, visit->mask & ~writers, TOUCH_ATOMIC_READ);
    bool is_narrow = access->scope == SCOPE_BLOCK && visit->allocation != NULL;
    visit_lanes(visit, writers, is_narrow ? TOUCH_BLOCK_ATOMIC : TOUCH_ATOMIC, PLANE_ATOMIC);
}

void race_visit(const Visit *visit) {
    const WarpAccess *access = &visit->event->access;
    if (access->kind == ACCESS_ATOMIC || access->order > ORDER_VOLATILE)
        visit_atomic(visit);
    else if (access->order == ORDER_VOLATILE)
        visit_volatile(visit);
    else if (access->kind == ACCESS_LOAD)
        visit_reads(visit, visit->mask, visit_usage(visit).is_guess ? TOUCH_GUESS : TOUCH_READ);
    else
        visit_writes(visit, visit->mask, TOUCH_WRITE);
}

void race_stamp_put_off(Block *block, const PutOffRead *read) {
    Visit visit = {.block = block,
                   .warp = &block->order.warps[read->warp],
                   .floor = stamp_floor(block->order.synced)};
    FOR_EACH_LANE(lane, read->mask) {
        Cells cells =
            cells_at(block->shared.shadow, address_offset(read->address[lane]), read->bytes);
        for (size_t cell = cells.first; cell < cells.end; cell++)
            keep(&visit, cells.page, PLANE_READ, cell, read->stamp + lane);
    }
}
