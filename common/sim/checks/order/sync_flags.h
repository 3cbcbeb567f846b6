// The addresses that a kernel has written after a fence, and what a reader of each one learns.
#pragma once

#include <stddef.h>

#include "common/sim/checks/order/vector_clock.h"

typedef struct {
    uint64_t key; // Never 0.
    VectorClock *for_all;
    VectorClock *for_block; // From __threadfence_block: only `block` learns it.
    uint64_t block;
} SyncFlag;

// A hash table, which starts as {0}.
typedef struct {
    SyncFlag *slots;
    size_t slot_count, count;
} SyncFlagTable;

// NULL if there is none.
SyncFlag *sync_flags_find(const SyncFlagTable *flags, uint64_t key);
// Finds the flag or makes it. Other flags may move.
SyncFlag *sync_flags_add(SyncFlagTable *flags, uint64_t key);
void sync_flags_clear(SyncFlagTable *flags);
