// Reads of memory that nothing has written. A read counts only if none of its bytes was written,
// because a wide load may take in a struct's padding.
#pragma once

#include "common/sim/checks/state/check_state.h"

// For global and shared memory: checks a load, notes a store, and does both for an atomic.
void unwritten_check(const CheckedAccess *checked);

// For the threads' stacks.
void unwritten_check_stack(const CheckedAccess *checked);
void unwritten_enter_frame(WarpStacks *stacks, const Event *event);
