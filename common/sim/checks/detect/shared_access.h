// Follows a block's shared memory.
#pragma once

#include "common/sim/checks/state/check_state.h"

void shared_start(SharedShadow *shared, uint32_t bytes);
void shared_free(SharedShadow *shared);

// Takes a visit that has no memory filled in yet.
void shared_access_check(CheckedAccess *checked);
void shared_barrier(SharedShadow *shared);

// Call it before anything but a barrier changes the order among the block's threads.
void shared_record_deferred(BlockChecks *block);
