#include "common/sim/exec/state/execution.h"

#include <stdlib.h>

#include "common/base/memory.h"

enum { MULTIPROCESSOR_MAX_WARPS = 64 };

static Row *launch_rows(const KernelLaunch *launch) {
    uint32_t words = (launch->kernel->code->argument_bytes + 3) / 4;
    Row *rows = rows_resize(NULL, 0, ROW_ARGUMENTS + words);
    const uint32_t sizes[] = {launch->block.x, launch->block.y, launch->block.z,
                              launch->grid.x,  launch->grid.y,  launch->grid.z};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        row_fill(&rows[ROW_BLOCK_SIZE_X + i], sizes[i]);
    for (int lane = 0; lane < WARP_LANES; lane++) {
        LaneMask own = 1u << lane, below = own - 1;
        rows[ROW_LANE].lane[lane] = lane;
        rows[ROW_LANES_EQUAL].lane[lane] = own;
        rows[ROW_LANES_BELOW].lane[lane] = below;
        rows[ROW_LANES_UP_TO].lane[lane] = below | own;
        rows[ROW_LANES_ABOVE].lane[lane] = ~(below | own);
        rows[ROW_LANES_FROM].lane[lane] = ~below;
    }
    row_fill(&rows[ROW_MULTIPROCESSORS], launch->multiprocessors > 0 ? launch->multiprocessors : 1);
    row_fill(&rows[ROW_MAX_WARPS], MULTIPROCESSOR_MAX_WARPS);
    row_fill(&rows[ROW_DYNAMIC_SHARED], launch->dynamic_shared_bytes);
    row_fill(&rows[ROW_TOTAL_SHARED],
             launch->kernel->static_shared_bytes + launch->dynamic_shared_bytes);
    for (size_t i = 0; i < words; i++) {
        size_t left = launch->kernel->code->argument_bytes - 4 * i;
        uint32_t word = 0;
        memcpy(&word, launch->arguments + 4 * i, left < 4 ? left : 4);
        row_fill(&rows[ROW_ARGUMENTS + i], word);
    }
    return rows;
}

static void gather_listeners(Run *run) {
    for (int kind = 0; kind < EVENT_KINDS; kind++) {
        Listener *next = run->listeners[kind];
        for (int i = 0; i < run->launch->observer_count; i++) {
            const Observer *observer = &run->launch->observers[i];
            if (observer->on[kind] != NULL)
                *next++ = (Listener){observer->on[kind], observer->context};
        }
    }
}

void run_open(Run *run, const KernelLaunch *launch) {
    const Code *code = launch->kernel->code;
    *run = (Run){.launch = launch,
                 .code = code,
                 .banks = {[BANK_CONSTANT] = code->constants, [BANK_LAUNCH] = launch_rows(launch)},
                 .event = {.launch = launch},
                 .patience = launch->patience > 0 ? launch->patience : LAUNCH_PATIENCE};
    gather_listeners(run);
}

void run_close(Run *run) {
    for (int i = 0; i < run->frame_count; i++)
        free(run->frames[i]);
    free(run->frames);
    free(run->regions);
    free(run->warnings);
    free(run->banks[BANK_LAUNCH]);
}

void run_select(Run *run, Warp *warp, Path *path) {
    run->warp = warp;
    run->path = path;
    run->banks[BANK_WARP] = warp->fixed;
    run->banks[BANK_FRAME] = warp->rows + path->frame->first_row;
    run->event.warp = warp->index;
    run->event.register_base = path->frame->register_base;
    run->event.instruction = &path->op->instruction;
    run->event.location = op_place(path->op, path->frame);
}

static void announce_fault(Run *run, Fault fault) {
    run->event.fault = fault;
    int running_warp = run->event.warp;
    run->event.warp = fault.thread / WARP_LANES;
    run_announce(run, EVENT_FAULT, 1u << fault.thread % WARP_LANES);
    run->event.warp = running_warp;
}

const Op *run_stop(Run *run, Fault fault) {
    run->has_stopped = true;
    run->result.fault = fault;
    run->result.location = run->event.location;
    announce_fault(run, fault);
    return NULL;
}

void run_warn(Run *run, Fault fault) {
    for (int i = 0; i < run->warning_count; i++)
        if (run->warnings[i].kind == fault.kind && run->warnings[i].location == run->event.location)
            return;
    run->warnings = memory_grow(run->warnings, run->warning_count, sizeof(Warning));
    run->warnings[run->warning_count++] = (Warning){fault.kind, run->event.location};
    announce_fault(run, fault);
}

// The limit is doubled here so that an endless loop is normally reported at its own branch.
bool run_charge(Run *run, LaneMask lanes, uint64_t instructions) {
    run->progress_at -= instructions; // It may wrap around: only the difference below matters.
    if (run->result.warp_instructions - run->progress_at <= 2 * run->patience)
        return true;
    run_stop(run, (Fault){.kind = FAULT_ENDLESS_LOOP, .thread = run_thread(run, lanes)});
    return false;
}
