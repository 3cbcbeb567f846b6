#include "common/sim/exec/scheduler/warp_scheduler.h"

#include "common/sim/exec/instructions/warp_collective.h"
#include "common/sim/exec/state/undefined_value.h"

static bool can_run(const WarpPath *path) {
    return path->state == PATH_READY || path->state == PATH_YIELDED;
}

// Merges paths that have reconverged, and removes those whose lanes have all exited.
static void merge_paths(WarpState *warp) {
    int kept = 0;
    for (const WarpPath *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->lanes == 0)
            continue;
        WarpPath *same = warp->paths;
        while (same < warp->paths + kept &&
               (same->op != path->op || same->frame != path->frame ||
                (same->state != path->state && !(can_run(same) && can_run(path)))))
            same++;
        if (same == warp->paths + kept) {
            warp->paths[kept++] = *path;
            continue;
        }
        same->lanes |= path->lanes;
        // Otherwise two spinning paths could keep waking each other, and a third would never run.
        if (path->state == PATH_YIELDED)
            same->state = PATH_YIELDED;
    }
    warp->path_count = kept;
}

// A deeper call runs first, so that a function returns before its caller continues.
static bool runs_before(const WarpPath *path, const WarpPath *other) {
    if (path->frame->depth != other->frame->depth)
        return path->frame->depth > other->frame->depth;
    return path->op->rank < other->op->rank;
}

static WarpPath *choose_path(WarpState *warp) {
    merge_paths(warp);
    WarpPath *chosen = NULL;
    for (WarpPath *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && (chosen == NULL || runs_before(path, chosen)))
            chosen = path;
    return chosen;
}

// The interpreter's inner loop. It returns when there may be another path to choose.
static void run_path(Execution *exec, WarpPath *path) {
    const LaneMask lanes = path->lanes;
    const int lane_count = __builtin_popcount(lanes);
    const bool is_alone = exec->warp->path_count == 1;
    const bool is_observed = exec_has_observer(exec, EVENT_INSTRUCTION);
    // Only a shuffle can set this, and a shuffle ends this loop.
    const bool has_undefined = exec->warp->undefined_count > 0;
    const CallFrame *frame = path->frame;
    const Op *op = path->op;
    do {
        LaneMask mask = lanes;
        exec->result.warp_instructions++;
        exec->result.thread_instructions += lane_count;
        if (op->guard.bits != 0)
            mask &= exec_predicate_mask(exec, op->guard);
        exec->event.instruction = &op->instruction;
        exec->event.location = op_location(op, frame);
        if (is_observed)
            exec_emit(exec, EVENT_INSTRUCTION, mask);
        if (has_undefined)
            undefined_propagate(exec, op, mask);
        if (op->whole_warp != NULL && mask == ALL_LANES) {
            op->whole_warp(exec_vectors(exec, op->results[0]), exec_vectors(exec, op->sources[0]),
                           exec_vectors(exec, op->sources[1]), exec_vectors(exec, op->sources[2]));
            op++;
        } else if ((op = op->execute(exec, op, mask)) == NULL) {
            return;
        }
    } while (is_alone || !op->is_join);
    path->op = op;
}

static bool resume_yielded_paths(WarpState *warp) {
    bool any = false;
    for (WarpPath *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state == PATH_YIELDED) {
            path->state = PATH_READY;
            any = true;
        }
    }
    return any;
}

bool warp_run(Execution *exec, WarpState *warp) {
    for (WarpPath *path; !exec->has_stopped && (path = choose_path(warp)) != NULL;) {
        exec_select_path(exec, warp, path);
        run_path(exec, path);
        if (warp->collective.lanes != 0 && !exec->has_stopped)
            collective_complete(exec);
    }
    return resume_yielded_paths(warp);
}
