// Detects reads of uninitialised memory. A read is reported only if none of its bytes was written,
// because a vectorised load may include a struct's padding. The lanes must be within bounds.
#pragma once

#include "common/sim/checks/state/check_state.h"

// For global and shared memory: checks a load, notes a store, and does both for an atomic.
void unwritten_check(const CheckedAccess *checked);

// For the threads' stacks.
void unwritten_check_stack(const CheckedAccess *checked);
void unwritten_enter_frame(WarpStacks *stacks, const Event *event);
