// What a thread has learnt of others through fences and flags: a map from keys, which stand for
// threads, warps and blocks, to the time before which their accesses are known to be done.
//
// This is a vector clock. It is kept as a tree whose nodes never change and are shared, so that
// handing a lock or a ticket along 100,000 threads costs each of them a few nodes, not a copy.
// NULL knows nothing. All maps that meet must have the same height.
#pragma once

#include "common/sim/checks/order/access_record.h"

typedef struct VectorClock VectorClock;

// The height that has room for keys up to this one.
int vector_clock_height(uint64_t largest_key);

// 0 if the key is not there.
LogicalTime vector_clock_get(const VectorClock *clock, uint64_t key);

// These replace *knowledge with a map that has the later time for each key.
void vector_clock_raise(VectorClock **clock, int height, uint64_t key, LogicalTime time);
void vector_clock_merge(VectorClock **clock, VectorClock *other);

// Lets go of the map, and leaves NULL.
void vector_clock_release(VectorClock **clock);
