#include "common/sim/exec/interpreter.h"

#include <fenv.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/scheduler/block_scheduler.h"

enum { DEFAULT_RESIDENT_BLOCKS = 1024 };

typedef struct {
    BlockState **slots;
    int slot_count, running, max_running;
    uint64_t started, total;
} GridState;

static BlockState *free_slot(const Execution *exec, GridState *grid) {
    for (int i = 0; i < grid->slot_count; i++)
        if (!grid->slots[i]->is_running)
            return grid->slots[i];
    grid->slots = memory_grow(grid->slots, grid->slot_count, sizeof(BlockState *));
    grid->slots[grid->slot_count] = block_new(exec, grid->slot_count);
    return grid->slots[grid->slot_count++];
}

// Doubles the number of running blocks. A grid whose blocks all wait for the last one then needs
// only a few rounds.
static void start_more(Execution *exec, GridState *grid) {
    for (int wanted = grid->running > 0 ? grid->running : 1; wanted > 0; wanted--) {
        if (exec->has_stopped || grid->started == grid->total || grid->running == grid->max_running)
            return;
        BlockState *block = free_slot(exec, grid);
        block_start(exec, block, grid->started++);
        block_run(exec, block);
        grid->running += block->is_running;
    }
}

static void resume_all(Execution *exec, GridState *grid) {
    for (int i = 0; i < grid->slot_count && !exec->has_stopped; i++) {
        if (grid->slots[i]->is_running) {
            block_run(exec, grid->slots[i]);
            grid->running -= !grid->slots[i]->is_running;
        }
    }
}

static void run_grid(Execution *exec) {
    const KernelLaunch *launch = exec->launch;
    GridState grid = {.total = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z,
                      .max_running = launch->resident_blocks > 0 ? launch->resident_blocks
                                                                 : DEFAULT_RESIDENT_BLOCKS};
    while (!exec->has_stopped && (grid.running > 0 || grid.started < grid.total)) {
        start_more(exec, &grid);
        resume_all(exec, &grid);
    }
    for (int i = 0; i < grid.slot_count; i++) {
        if (grid.slots[i]->is_running)
            block_end(exec, grid.slots[i]);
        block_free(grid.slots[i]);
    }
    free(grid.slots);
}

LaunchResult launch_run(const KernelLaunch *launch) {
    Execution exec;
    exec_init(&exec, launch);

    // The process may have changed the rounding mode, or may flush subnormals. Kernels use the
    // defaults.
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    run_grid(&exec);
    fesetenv(&host);

    exec_free(&exec);
    exec.result.finished = !exec.has_stopped;
    return exec.result;
}
