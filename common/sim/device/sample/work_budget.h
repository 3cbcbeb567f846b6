// Limits the time and the real memory that a sampled case takes, the same way on every machine.
// Work is measured in warp instructions, and touching a new page counts as many of them.
#pragma once

#include "common/sim/exec/interface/event.h"

enum { BUDGET_PAGE_SLOTS = 1 << 16 };

// Starts as {0}.
typedef struct {
    uint64_t spent;
    uint64_t launch_limit, block_limit; // Values of `spent`.
    bool is_used_up;                    // The block that is running must stop.
    uint64_t pages[BUDGET_PAGE_SLOTS];  // A direct-mapped cache of the pages that were paid for.
} WorkBudget;

void budget_begin_launch(WorkBudget *budget);
// Returns false if the launch, or the case, has nothing left for another block.
bool budget_begin_block(WorkBudget *budget);

static inline void budget_charge(WorkBudget *budget, uint64_t instructions) {
    budget->spent += instructions;
    budget->is_used_up = budget->spent >= budget->block_limit;
}

// Takes an EVENT_ACCESS to global memory.
void budget_charge_pages(WorkBudget *budget, const Event *event);
