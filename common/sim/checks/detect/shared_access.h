// Follows a block's shared memory.
#pragma once

#include "common/sim/checks/state/check_state.h"

void shared_start(SharedMemory *shared, uint32_t bytes);
void shared_free(SharedMemory *shared);

// Takes a visit that has no memory filled in yet.
void shared_visit(Visit *visit);
void shared_barrier(SharedMemory *shared);

// Call it before anything but a barrier changes the order among the block's threads.
void shared_catch_up(Block *block);
