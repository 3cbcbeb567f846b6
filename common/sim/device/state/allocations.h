// Makes and removes allocations, with the host's pages where they have any. Nothing here is
// counted.
#pragma once

#include "common/sim/device/state/simulator.h"

// The most in one allocation of pinned, managed or registered memory.
#define MOST_HOST_BYTES (UINT64_C(128) << 30)

size_t allocations_free_bytes(const Simulator *sim);

// Any kind but ALLOCATION_REGISTERED. These return NULL if there is no room.
Allocation *allocations_add(Simulator *sim, AllocationKind kind, size_t bytes);
Allocation *allocations_register(Simulator *sim, uint64_t address, size_t bytes);

// The host must have waited for all work.
void allocations_remove(Simulator *sim, Allocation *allocation);
