#include "common/sim/checks/detect/unwritten_read.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/checks/report/describe.h"

static const char *advice_for(Space space) {
    if (space == SPACE_SHARED)
        return "Shared memory does not start as zeros: it holds what an earlier block left.\nHave "
               "the threads set every element that will be read, those beyond the end of the data "
               "too, and then call __syncthreads(). Each block must fill its own copy, so go by "
               "threadIdx, "
               "not by the index in the whole grid.";
    if (space == SPACE_LOCAL)
        return "A local array does not start as zeros. Give it values first, as in "
               "`float sums[4] = {0};`.";
    return "cudaMalloc does not clear memory, though on a GPU it often happens to hold zeros.\n"
           "Fill it first, with cudaMemcpy, cudaMemset or a kernel. If you have, check that the "
           "size was in bytes and that all of the array was covered.";
}

// Padding lies among members that have been written.
static bool is_near_written(const Visit *visit, int lane) {
    enum { NEAR_BYTES = 16 };
    if (visit->shadow == NULL)
        return true;
    size_t offset = visit_offset(visit, lane);
    size_t before = offset < NEAR_BYTES ? offset : NEAR_BYTES;
    return shadow_run(visit->shadow, offset - before, before, false) < before;
}

static void report_read(const Visit *visit, int lane) {
    // A race that comes to light later may be the real cause.
    Report report = {.kind = KIND_UNWRITTEN_READ,
                     .site = visit->site,
                     .rank = 1,
                     .hold = visit->allocation != NULL ? HOLD_FOR_STREAMS : HOLD_FOR_KERNEL};
    if (!findings_want(&visit->checks->findings, &report) ||
        (visit_usage(visit).copies_struct && is_near_written(visit, lane)))
        return;
    describe_access(&report.summary, visit->event, lane);
    text_add(&report.summary, " that nothing has written, at byte %" PRId64 " of ",
             describe_offset(visit, lane));
    describe_memory(&report.summary, visit, lane, visit->site);
    text_add(&report.advice, "%s", advice_for(visit->event->access.space));
    findings_add(&visit->checks->findings, &report);
}

static bool needs_old_value(const WarpAccess *access) {
    return access->kind == ACCESS_LOAD || (access->kind == ACCESS_ATOMIC && !access->is_exchange);
}

// A quick test, which holds for nearly every access to an array that has been filled.
static bool is_in_written_pages(const Visit *visit) {
    const WarpAccess *access = &visit->event->access;
    const Shadow *shadow = visit->shadow;
    if (visit->mask != visit->event->mask || access->highest - access->lowest > PAGE_BYTES)
        return false;
    size_t first = ((access->lowest - shadow->base) & visit->offset_mask) / PAGE_BYTES;
    size_t last = ((access->highest - shadow->base) & visit->offset_mask) / PAGE_BYTES;
    return shadow->pages[first].written_bytes == PAGE_BYTES &&
           shadow->pages[last].written_bytes == PAGE_BYTES;
}

void unwritten_visit(const Visit *visit) {
    const WarpAccess *access = &visit->event->access;
    if (is_in_written_pages(visit))
        return;
    FOR_EACH_LANE(lane, needs_old_value(access) ? visit->mask : 0) {
        if (!shadow_has_any_written(visit->shadow, visit_offset(visit, lane), access->bytes))
            report_read(visit, lane);
    }
    FOR_EACH_LANE(lane, access->kind != ACCESS_LOAD ? visit->mask : 0) {
        shadow_write(visit->shadow, visit_offset(visit, lane), access->bytes);
    }
}

static LaneMask *stack_bytes(Stacks *stacks, size_t offset, size_t bytes) {
    if (offset + bytes > stacks->bytes) {
        size_t room = 2 * (offset + bytes);
        stacks->written = memory_resize(stacks->written, room, sizeof(LaneMask));
        memset(stacks->written + stacks->bytes, 0, (room - stacks->bytes) * sizeof(LaneMask));
        stacks->bytes = room;
    }
    return stacks->written + offset;
}

// These lanes all use the same place in their own stacks.
static void visit_stack_place(const Visit *visit, LaneMask lanes) {
    const Event *event = visit->event;
    const WarpAccess *access = &event->access;
    LaneMask *written =
        stack_bytes(&visit->block->stacks[event->warp],
                    address_offset(access->address[first_lane(lanes)]), access->bytes);
    LaneMask unwritten = lanes;
    for (int i = 0; i < access->bytes; i++) {
        unwritten &= ~written[i];
        if (access->kind != ACCESS_LOAD)
            written[i] |= lanes;
    }
    // NVIDIA's own functions pass half-filled objects about.
    if (unwritten != 0 && needs_old_value(access) && !event->instruction->ptx->location->in_toolkit)
        report_read(visit, first_lane(unwritten));
}

void unwritten_visit_stack(const Visit *visit) {
    if (visit->event->access.lowest == visit->event->access.highest) {
        visit_stack_place(visit, visit->mask);
        return;
    }
    FOR_EACH_LANE(lane, visit->mask) {
        visit_stack_place(visit, 1u << lane);
    }
}

void unwritten_enter_frame(Stacks *stacks, const Event *event) {
    if (event->frame.bytes == 0)
        return;
    LaneMask *written =
        stack_bytes(stacks, address_offset(event->frame.address), event->frame.bytes);
    for (size_t i = 0; i < event->frame.bytes; i++)
        written[i] &= ~event->mask;
}
