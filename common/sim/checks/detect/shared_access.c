// Most shared accesses are reads of a tile that nobody writes until after the next barrier. Such
// reads are only listed. Their stamps are put down if a write comes near them; otherwise the
// barrier throws the list away, and they have cost next to nothing.
#include "common/sim/checks/detect/shared_access.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/checks/detect/race_detector.h"
#include "common/sim/checks/detect/unwritten_read.h"

enum { ZONES = 64, MOST_PUT_OFF = 8192 };

void shared_free(SharedMemory *shared) {
    shadow_free(shared->shadow);
    free(shared->values);
    free(shared->put_off);
    *shared = (SharedMemory){0};
}

// The last block's stamps can stay: they are older than this block's start.
void shared_start(SharedMemory *shared, uint32_t bytes) {
    if (shared->shadow == NULL || shared->bytes != bytes) {
        shared_free(shared);
        shared->shadow = shadow_new(0, bytes);
        shared->values = memory_new(bytes + 1, 1);
        shared->bytes = bytes;
        while (bytes > (uint32_t)ZONES << shared->zone_shift)
            shared->zone_shift++;
    }
    shadow_mark(shared->shadow, 0, shared->shadow->page_count * PAGE_BYTES, false);
    shared->full_zones = 0;
    shared_barrier(shared);
}

void shared_barrier(SharedMemory *shared) {
    shared->changed_zones = 0;
    shared->put_off_zones = 0;
    shared->put_off_count = 0;
}

void shared_catch_up(Block *block) {
    SharedMemory *shared = &block->shared;
    for (int i = 0; i < shared->put_off_count; i++)
        race_stamp_put_off(block, &shared->put_off[i]);
    shared->put_off_zones = 0;
    shared->put_off_count = 0;
}

// The zones from the visit's lowest byte to its highest, or all if that is not known.
static uint64_t zones_of(const Visit *visit) {
    const WarpAccess *access = &visit->event->access;
    int shift = visit->block->shared.zone_shift;
    if (visit->mask != visit->event->mask ||
        (access->lowest ^ access->highest) >> ADDRESS_OFFSET_BITS != 0)
        return UINT64_MAX;
    int first = address_offset(access->lowest) >> shift;
    int last = (address_offset(access->highest) + access->bytes - 1) >> shift;
    return (UINT64_MAX << first) & (UINT64_MAX >> (ZONES - 1 - last));
}

static bool are_full(SharedMemory *shared, uint64_t zones) {
    for (uint64_t left = zones & ~shared->full_zones; left != 0; left &= left - 1) {
        size_t start = (size_t)__builtin_ctzll(left) << shared->zone_shift;
        size_t bytes = (size_t)1 << shared->zone_shift;
        if (start < shared->bytes) {
            bytes = bytes < shared->bytes - start ? bytes : shared->bytes - start;
            if (shadow_run(shared->shadow, start, bytes, true) < bytes)
                return false;
        }
        shared->full_zones |= left & -left;
    }
    return true;
}

static void put_off(const Visit *visit, uint64_t zones) {
    SharedMemory *shared = &visit->block->shared;
    const WarpAccess *access = &visit->event->access;
    if (shared->put_off == NULL)
        shared->put_off = memory_resize(NULL, MOST_PUT_OFF, sizeof(PutOffRead));
    if (shared->put_off_count == MOST_PUT_OFF)
        shared_catch_up(visit->block);
    shared->put_off_zones |= zones;
    PutOffRead *read = &shared->put_off[shared->put_off_count++];
    read->stamp = stamp_make(order_now(&visit->block->order, visit->warp), visit->site, TOUCH_READ);
    read->mask = visit->mask;
    read->warp = visit->event->warp;
    read->bytes = access->bytes;
    for (int lane = 0; lane < WARP_LANES; lane++)
        read->address[lane] = access->address[lane];
}

static void keep_values(const Visit *visit) {
    const WarpAccess *access = &visit->event->access;
    uint8_t *values = visit->block->shared.values;
    FOR_EACH_LANE(lane, visit->mask) {
        uint8_t *value = values + address_offset(access->address[lane]);
        if (access->bytes == sizeof(float)) // A size that is known here needs no call.
            memcpy(value, access->stored[lane], sizeof(float));
        else
            memcpy(value, access->stored[lane], access->bytes);
    }
}

void shared_visit(Visit *visit) {
    SharedMemory *shared = &visit->block->shared;
    const WarpAccess *access = &visit->event->access;
    visit->shadow = shared->shadow;
    visit->offset_mask = address_offset(UINT64_MAX);
    visit->floor = stamp_floor(visit->block->order.synced);
    uint64_t zones = zones_of(visit);
    bool is_load = access->kind == ACCESS_LOAD;
    if ((zones & ~shared->full_zones) != 0 && !(is_load && are_full(shared, zones)))
        unwritten_visit(visit);
    if (is_load && access->order == ORDER_PLAIN && !visit_usage(visit).is_guess &&
        (zones & shared->changed_zones) == 0) {
        put_off(visit, zones);
        return;
    }
    if (!is_load && (zones & shared->put_off_zones) != 0)
        shared_catch_up(visit->block);
    race_visit(visit);
    if (!is_load)
        shared->changed_zones |= zones;
    if (access->kind == ACCESS_STORE)
        keep_values(visit);
}
