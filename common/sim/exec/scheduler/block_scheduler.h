// Runs one block: gives its warps turns, and opens its barriers.
#pragma once

#include "common/sim/exec/state/execution.h"

// As on a GPU, a block finds what an earlier one left in shared memory, stacks and registers. But
// the first of every so many starts clean, so that such a family can run on a core of its own.
enum { BLOCKS_BETWEEN_CLEARS = 4 };

// A Block holds one block of the grid after another.
BlockState *block_new(const Execution *exec, int slot);
void block_free(BlockState *block);

void block_start(Execution *exec, BlockState *block, uint64_t number);
// Runs until the block ends, the kernel stops, or the block seems to wait for another.
void block_run(Execution *exec, BlockState *block);
// For a block that a fault has cut short.
void block_end(Execution *exec, BlockState *block);
