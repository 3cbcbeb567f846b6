#include "common/sim/exec/interpreter.h"

#include <fenv.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/scheduler/block_scheduler.h"

enum { DEFAULT_RESIDENT_BLOCKS = 1024 };

typedef struct {
    Block **slots;
    int slot_count, running, most_running;
    uint64_t started, total;
} Grid;

static Block *free_slot(const Run *run, Grid *grid) {
    for (int i = 0; i < grid->slot_count; i++)
        if (!grid->slots[i]->is_running)
            return grid->slots[i];
    grid->slots = memory_grow(grid->slots, grid->slot_count, sizeof(Block *));
    grid->slots[grid->slot_count] = block_new(run, grid->slot_count);
    return grid->slots[grid->slot_count++];
}

// Doubles the number of running blocks, so that a grid in which all wait for the last is quick.
static void start_more(Run *run, Grid *grid) {
    for (int wanted = grid->running > 0 ? grid->running : 1; wanted > 0; wanted--) {
        if (run->has_stopped || grid->started == grid->total || grid->running == grid->most_running)
            return;
        Block *block = free_slot(run, grid);
        block_start(run, block, grid->started++);
        block_run(run, block);
        grid->running += block->is_running;
    }
}

static void resume_all(Run *run, Grid *grid) {
    for (int i = 0; i < grid->slot_count && !run->has_stopped; i++) {
        if (grid->slots[i]->is_running) {
            block_run(run, grid->slots[i]);
            grid->running -= !grid->slots[i]->is_running;
        }
    }
}

static void run_grid(Run *run) {
    const KernelLaunch *launch = run->launch;
    Grid grid = {.total = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z,
                 .most_running = launch->resident_blocks > 0 ? launch->resident_blocks
                                                             : DEFAULT_RESIDENT_BLOCKS};
    while (!run->has_stopped && (grid.running > 0 || grid.started < grid.total)) {
        start_more(run, &grid);
        resume_all(run, &grid);
    }
    for (int i = 0; i < grid.slot_count; i++) {
        if (grid.slots[i]->is_running)
            block_end(run, grid.slots[i]);
        block_free(grid.slots[i]);
    }
    free(grid.slots);
}

LaunchResult launch_run(const KernelLaunch *launch) {
    Run run;
    run_open(&run, launch);

    // The host program may round its own way, or flush tiny numbers. The device does not follow it.
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    run_grid(&run);
    fesetenv(&host);

    run_close(&run);
    run.result.finished = !run.has_stopped;
    return run.result;
}
