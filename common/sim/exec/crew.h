// Runs a grid's blocks on several cores, with exactly the results and events that one core gives.
//
// Each thread takes the next batch of blocks and rehearses it. The batches then pass through some
// stages in the grid's order: first their stores are made, and then each observer hears their tape.
// Different batches can be at different stages, so the observers also work side by side.
#pragma once

#include "common/sim/exec/run.h"

// Whether starting threads is likely to pay, judging by the `done` blocks that have run.
bool crew_is_worthwhile(const Run *run, uint64_t done, uint64_t total);

// Runs blocks from number `done` on, until one cannot be rehearsed. Returns that block's number,
// or a little less, or `total`. No block may be running, and `done` must start a BLOCK_FAMILY.
uint64_t crew_run(Run *run, uint64_t done, uint64_t total);
