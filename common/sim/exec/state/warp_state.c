#include "common/sim/exec/state/warp_state.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/code/address.h"

#define LAUNCH_MAX_THREAD_BYTES (UINT64_C(4) << 30)

Path *warp_split(Warp *warp, Path *path, LaneMask lanes) {
    if (lanes == path->lanes)
        return path;
    Path *part = &warp->paths[warp->path_count++];
    *part = *path;
    part->lanes = lanes;
    path->lanes &= ~lanes;
    return part;
}

Path *warp_hold(Run *run, const Op *op, LaneMask mask) {
    run->path->op = op + 1;
    Path *held = warp_split(run->warp, run->path, mask);
    held->op = op;
    return held;
}

static void grow_stack(Warp *warp, uint32_t bytes) {
    uint8_t *stack = memory_new(WARP_LANES, bytes);
    for (size_t lane = 0; lane < WARP_LANES && warp->stack != NULL; lane++)
        memcpy(stack + lane * bytes, warp->stack + lane * warp->stack_bytes, warp->stack_bytes);
    free(warp->stack);
    warp->stack = stack;
    warp->stack_bytes = bytes;
}

// Counts memory that a warp is about to allocate. Ends the kernel if the total is too much.
static bool reserve(Run *run, const Warp *warp, LaneMask mask, uint64_t bytes) {
    run->thread_bytes += bytes;
    if (run->thread_bytes > LAUNCH_MAX_THREAD_BYTES)
        run_stop(run, (Fault){FAULT_UNSUPPORTED, warp->index * WARP_LANES + first_lane(mask),
                              .detail = "over 4 GiB of registers and stacks at once"});
    return !run->has_stopped;
}

void warp_free_stack(Run *run, Warp *warp) {
    run->thread_bytes -= (uint64_t)WARP_LANES * warp->stack_bytes;
    free(warp->stack);
    warp->stack = NULL;
    warp->stack_bytes = 0;
}

// Each array at least doubles when it grows, so that deep recursion copies it only a few times.
bool warp_enter(Run *run, Warp *warp, const Frame *frame, LaneMask mask) {
    const Routine *routine = frame->routine;
    uint32_t rows = frame->first_row + routine->rows;
    if (rows > warp->row_count) {
        if (!reserve(run, warp, mask, rows * sizeof(Row)))
            return false;
        warp->rows = rows_resize(warp->rows, warp->row_count, rows + warp->row_count);
        warp->row_count += rows;
    }
    if (routine->stack_bytes == 0)
        return true;
    uint32_t stack_end = frame->stack_start + routine->stack_bytes;
    if (stack_end > warp->stack_bytes) {
        if (!reserve(run, warp, mask, (uint64_t)WARP_LANES * stack_end))
            return false;
        grow_stack(warp, stack_end + warp->stack_bytes);
    }
    uint64_t address = frame_address(frame->stack_start);
    FOR_EACH_LANE(lane, mask)
        row_set_wide(&warp->rows[frame->first_row + ROW_FRAME_ADDRESS], lane, address);
    run->event.frame = (Extent){.address = frame->stack_start, .bytes = routine->stack_bytes};
    run_announce(run, EVENT_FRAME, mask);
    return true;
}
