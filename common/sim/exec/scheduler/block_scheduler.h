// Runs one block: gives its warps turns, and opens its barriers.
#pragma once

#include "common/sim/exec/state/execution.h"

// As on a GPU, a block finds what an earlier one left in shared memory, stacks and registers. But
// the first of every so many starts clean, so that such a family can run on a core of its own.
enum { BLOCK_FAMILY = 4 };

// A Block holds one block of the grid after another.
Block *block_new(const Run *run, int slot);
void block_free(Block *block);

void block_start(Run *run, Block *block, uint64_t number);
// Runs until the block ends, the kernel stops, or the block seems to wait for another.
void block_run(Run *run, Block *block);
// For a block that a fault has cut short.
void block_end(Run *run, Block *block);
