#include "common/sim/exec/state/warp_state.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/code/address.h"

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

void warp_enter(Run *run, Warp *warp, const Frame *frame, LaneMask mask) {
    const Routine *routine = frame->routine;
    uint32_t rows = frame->first_row + routine->rows;
    if (rows > warp->row_count) {
        warp->rows = rows_resize(warp->rows, warp->row_count, rows + warp->row_count);
        warp->row_count += rows;
    }
    if (routine->stack_bytes == 0)
        return;
    uint32_t stack_end = frame->stack_start + routine->stack_bytes;
    if (stack_end > warp->stack_bytes)
        grow_stack(warp, stack_end + warp->stack_bytes);
    uint64_t address = frame_address(frame->stack_start);
    FOR_EACH_LANE(lane, mask)
        row_set_wide(&warp->rows[frame->first_row + ROW_FRAME_ADDRESS], lane, address);
    run->event.frame = (Extent){.address = frame->stack_start, .bytes = routine->stack_bytes};
    run_announce(run, EVENT_FRAME, mask);
}
