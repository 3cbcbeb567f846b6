#include "common/sim/exec/scheduler/warp_scheduler.h"

#include "common/sim/exec/instructions/warp_collective.h"
#include "common/sim/exec/state/undefined_value.h"

static bool can_run(const Path *path) {
    return path->state == PATH_READY || path->state == PATH_RESTING;
}

// Joins paths that have met, and drops those whose lanes have all ended.
static void tidy_paths(Warp *warp) {
    int kept = 0;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->lanes == 0)
            continue;
        Path *same = warp->paths;
        while (same < warp->paths + kept &&
               (same->op != path->op || same->frame != path->frame ||
                (same->state != path->state && !(can_run(same) && can_run(path)))))
            same++;
        if (same == warp->paths + kept) {
            warp->paths[kept++] = *path;
            continue;
        }
        same->lanes |= path->lanes;
        // Otherwise two spinning paths could keep waking each other, and starve a third.
        if (path->state == PATH_RESTING)
            same->state = PATH_RESTING;
    }
    warp->path_count = kept;
}

// Calls return before their callers go on.
static bool runs_before(const Path *path, const Path *other) {
    if (path->frame->depth != other->frame->depth)
        return path->frame->depth > other->frame->depth;
    return path->op->rank < other->op->rank;
}

static Path *choose_path(Warp *warp) {
    tidy_paths(warp);
    Path *chosen = NULL;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && (chosen == NULL || runs_before(path, chosen)))
            chosen = path;
    return chosen;
}

// The interpreter's inner loop. It returns when there may be another path to choose.
static void run_path(Run *run, Path *path) {
    const LaneMask lanes = path->lanes;
    const int lane_count = __builtin_popcount(lanes);
    const bool is_alone = run->warp->path_count == 1;
    const bool is_heard = run_is_heard(run, EVENT_INSTRUCTION);
    const bool has_junk = run->warp->junk_count > 0; // Only a shuffle makes the first.
    const Frame *frame = path->frame;
    const Op *op = path->op;
    do {
        LaneMask mask = lanes;
        run->result.warp_instructions++;
        run->result.thread_instructions += lane_count;
        if (op->guard.bits != 0)
            mask &= run_truth(run, op->guard);
        run->event.instruction = &op->instruction;
        run->event.location = op_place(op, frame);
        if (is_heard)
            run_announce(run, EVENT_INSTRUCTION, mask);
        if (has_junk)
            junk_follow(run, op, mask);
        if (op->whole_rows != NULL && mask == ALL_LANES) {
            op->whole_rows(run_rows(run, op->results[0]), run_rows(run, op->sources[0]),
                           run_rows(run, op->sources[1]), run_rows(run, op->sources[2]));
            op++;
        } else if ((op = op->step(run, op, mask)) == NULL) {
            return;
        }
    } while (is_alone || !op->is_join);
    path->op = op;
}

static bool wake_paths(Warp *warp) {
    bool any = false;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state == PATH_RESTING) {
            path->state = PATH_READY;
            any = true;
        }
    }
    return any;
}

bool warp_run(Run *run, Warp *warp) {
    for (Path *path; !run->has_stopped && (path = choose_path(warp)) != NULL;) {
        run_select(run, warp, path);
        run_path(run, path);
        if (warp->meeting.lanes != 0 && !run->has_stopped)
            exchange_complete(run);
    }
    return wake_paths(warp);
}
