#include "common/sim/exec/scheduler/block_scheduler.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/instructions/barrier.h"
#include "common/sim/exec/scheduler/warp_scheduler.h"
#include "common/sim/exec/state/warp_state.h"

// A block gives way to others after this many rounds in which a warp had to rest: soon if nothing
// changed meanwhile, and in the end even if something did.
enum { IDLE_ROUNDS = 2, BUSY_ROUNDS = 2048 };

static void fill_dim3(Row *rows, int lane, Dim3 value) {
    rows[0].lane[lane] = value.x;
    rows[1].lane[lane] = value.y;
    rows[2].lane[lane] = value.z;
}

static void set_up_warp(Warp *warp, int index, Dim3 size, int thread_count) {
    int threads = thread_count - index * WARP_LANES;
    warp->index = index;
    warp->threads = threads >= WARP_LANES ? ALL_LANES : (1u << threads) - 1;
    warp->fixed = rows_resize(NULL, 0, WARP_ROWS);
    FOR_EACH_LANE(lane, warp->threads)
        fill_dim3(&warp->fixed[ROW_THREAD_X], lane, dim3_at(size, index * WARP_LANES + lane));
    row_fill(&warp->fixed[ROW_WARP], index);
}

Block *block_new(const Run *run, int slot) {
    const KernelLaunch *launch = run->launch;
    Block *block = memory_new(1, sizeof *block);
    BlockInfo *info = &block->info;
    info->slot = slot;
    info->thread_count = launch->block.x * launch->block.y * launch->block.z;
    info->warp_count = (info->thread_count + WARP_LANES - 1) / WARP_LANES;
    info->shared_bytes = launch->dynamic_shared_bytes == 0
                             ? launch->kernel->static_shared_bytes
                             : run->code->dynamic_shared_start + launch->dynamic_shared_bytes;
    block->fixed = rows_resize(NULL, 0, BLOCK_ROWS);
    block->shared = memory_new(info->shared_bytes + ACCESS_MAX_BYTES, 1);
    block->warps = memory_new(info->warp_count, sizeof(Warp));
    for (int i = 0; i < info->warp_count; i++)
        set_up_warp(&block->warps[i], i, launch->block, info->thread_count);
    return block;
}

void block_free(Block *block) {
    for (int i = 0; i < block->info.warp_count; i++) {
        free(block->warps[i].fixed);
        free(block->warps[i].rows);
        free(block->warps[i].stack);
    }
    free(block->warps);
    free(block->shared);
    free(block->fixed);
    free(block);
}

static void select_block(Run *run, Block *block) {
    run->block = block;
    run->banks[BANK_BLOCK] = block->fixed;
    run->event.block = &block->info;
}

// For the events that belong to no instruction.
static void announce(Run *run, EventKind kind, int warp, LaneMask mask) {
    run->event.warp = warp;
    run->event.instruction = NULL;
    run->event.location = run->launch->kernel->function->location;
    run->event.register_base = 0;
    run_announce(run, kind, mask);
}

static void start_warp(Run *run, Warp *warp) {
    const Kernel *kernel = run->launch->kernel;
    const Routine *routine = &run->code->routines[kernel->function - kernel->module->functions];
    warp->live = warp->threads;
    warp->kernel_frame = (Frame){.routine = routine, .lanes = warp->threads};
    warp->paths[0] = (Path){routine->ops, &warp->kernel_frame, warp->threads, PATH_READY};
    warp->path_count = 1;
    warp->junk_count = 0;
    warp->effort = 0;
    warp->poll = warp->prior_poll = 0;
    announce(run, EVENT_WARP_START, warp->index, warp->threads);
}

static void clean(Run *run, Block *block) {
    memset(block->shared, 0, block->info.shared_bytes);
    for (Warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        if (warp->rows != NULL)
            memset(warp->rows, 0, warp->row_count * sizeof(Row));
        warp_free_stack(run, warp);
    }
}

void block_start(Run *run, Block *block, uint64_t number) {
    const KernelLaunch *launch = run->launch;
    Dim3 index = dim3_at(launch->grid, number);
    if (number % BLOCK_FAMILY == 0)
        clean(run, block);
    block->info.number = number;
    block->info.index = index;
    block->is_running = true;
    block->live_warps = block->info.warp_count;
    row_fill(&block->fixed[ROW_BLOCK_X], index.x);
    row_fill(&block->fixed[ROW_BLOCK_X + 1], index.y);
    row_fill(&block->fixed[ROW_BLOCK_X + 2], index.z);
    row_fill(&block->fixed[ROW_MULTIPROCESSOR],
             launch->multiprocessors > 0 ? number % launch->multiprocessors : 0);
    select_block(run, block);
    run_note_progress(run);
    announce(run, EVENT_BLOCK_START, 0, 0);
    for (int i = 0; i < block->info.warp_count; i++)
        start_warp(run, &block->warps[i]);
    for (Warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        run->event.warp = warp->index;
        if (!warp_enter(run, warp, &warp->kernel_frame, warp->threads))
            return;
    }
}

void block_end(Run *run, Block *block) {
    select_block(run, block);
    block->is_running = false;
    announce(run, EVENT_BLOCK_END, 0, 0);
}

// Returns whether any warp rests, and so could go on.
static bool run_round(Run *run, Block *block) {
    bool rests = false;
    for (int i = 0; i < block->info.warp_count && !run->has_stopped; i++) {
        Warp *warp = &block->warps[i];
        if (warp->live == 0)
            continue;
        rests |= warp_run(run, warp);
        if (warp->live == 0) {
            block->live_warps--;
            run_note_progress(run);
            announce(run, EVENT_WARP_END, i, warp->threads);
        }
    }
    return rests;
}

// Blames a path that waits for its warp, if there is one, and names another place of waiting.
static void report_deadlock(Run *run, Block *block) {
    Warp *end = block->warps + block->info.warp_count;
    const Path *blamed = NULL;
    for (Warp *warp = block->warps; warp < end; warp++)
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            if (blamed == NULL ||
                (blamed->state == PATH_AT_BARRIER && path->state == PATH_AT_EXCHANGE)) {
                run_select(run, warp, path);
                blamed = path;
            }
    Fault fault = {.kind = FAULT_DEADLOCK, .thread = run_thread(run, run->path->lanes)};
    for (const Warp *warp = block->warps; warp < end; warp++)
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            if (fault.other_location == NULL &&
                op_place(path->op, path->frame) != run->event.location)
                fault.other_location = op_place(path->op, path->frame);
    run_stop(run, fault);
}

void block_run(Run *run, Block *block) {
    select_block(run, block);
    for (int idle = 0, busy = 0; idle < IDLE_ROUNDS && busy < BUSY_ROUNDS;) {
        uint64_t changes = run->changes;
        bool rests = run_round(run, block);
        if (run->has_stopped)
            return;
        if (block->live_warps == 0) {
            block_end(run, block);
            return;
        }
        if (rests) {
            idle = run->changes == changes ? idle + 1 : 0;
            busy++;
        } else if (!barrier_open(run)) {
            report_deadlock(run, block);
            return;
        }
    }
}
