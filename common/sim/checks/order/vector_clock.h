// A vector clock: a map from keys, which identify threads, warps and blocks, to logical times.
// Their accesses before those times happen before the clock's owner.
//
// It is a tree whose nodes are shared and reference-counted. Passing a lock through 100,000 threads
// then costs each thread a few nodes instead of a whole copy. NULL is the empty clock. Clocks that
// are merged must have the same height.
#pragma once

#include "common/sim/checks/order/access_record.h"

typedef struct VectorClock VectorClock;

// The height of a tree that can hold keys up to this one.
int vector_clock_height(uint64_t largest_key);

// 0 if the key is not there.
LogicalTime vector_clock_get(const VectorClock *clock, uint64_t key);

// These replace *clock with a clock that has the later time for each key.
void vector_clock_raise(VectorClock **clock, int height, uint64_t key, LogicalTime time);
void vector_clock_merge(VectorClock **clock, VectorClock *other);

// Drops this reference to the clock, and sets it to NULL.
void vector_clock_release(VectorClock **clock);
