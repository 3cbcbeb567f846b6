// The scheduler of one block: it runs the block's warps in turn, and releases its barriers.
#pragma once

#include "common/sim/exec/state/execution.h"

// As on a GPU, a block finds the old values of an earlier block in shared memory, stacks and
// registers. Every fourth block finds zeros instead.
enum { BLOCKS_BETWEEN_CLEARS = 4 };

// A BlockState is reused: call block_start for each block of the grid that it runs.
BlockState *block_new(const Execution *exec, int slot);
void block_free(BlockState *block);

void block_start(Execution *exec, BlockState *block, uint64_t number);
// Runs until the block ends, the kernel stops, or the block seems to wait for another.
void block_run(Execution *exec, BlockState *block);
// Call this only for a block that did not finish because of a fault.
void block_end(Execution *exec, BlockState *block);
