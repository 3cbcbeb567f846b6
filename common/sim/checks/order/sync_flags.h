// Synchronisation flags: the addresses that a kernel has written after a fence, each with the
// vector clock that a reader of the address acquires. Clear the table at the end of each launch.
#pragma once

#include <stddef.h>

#include "common/sim/checks/order/vector_clock.h"

typedef struct {
    uint64_t key; // Never 0.
    VectorClock *for_all;
    VectorClock *for_block; // From __threadfence_block. Only threads of `block` acquire it.
    uint64_t block;
} SyncFlag;

// A hash table, which starts as {0}.
typedef struct {
    SyncFlag *slots;
    size_t slot_count, count;
} SyncFlagTable;

// NULL if there is none.
SyncFlag *sync_flags_find(const SyncFlagTable *flags, uint64_t key);
// Finds the flag, or adds it. Pointers to other flags become invalid.
SyncFlag *sync_flags_add(SyncFlagTable *flags, uint64_t key);
void sync_flags_clear(SyncFlagTable *flags);
