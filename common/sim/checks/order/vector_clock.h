// What a thread has learnt of others through fences and flags: a map from keys, which stand for
// threads, warps and blocks, to the time before which their accesses are known to be done.
//
// This is a vector clock. It is kept as a tree whose nodes never change and are shared, so that
// handing a lock or a ticket along 100,000 threads costs each of them a few nodes, not a copy.
// NULL knows nothing. All maps that meet must have the same height.
#pragma once

#include "common/sim/checks/order/access_record.h"

typedef struct Knowledge Knowledge;

// The height that has room for keys up to this one.
int knowledge_height(uint64_t largest_key);

// 0 if the key is not there.
Time knowledge_get(const Knowledge *knowledge, uint64_t key);

// These replace *knowledge with a map that has the later time for each key.
void knowledge_add(Knowledge **knowledge, int height, uint64_t key, Time time);
void knowledge_merge(Knowledge **knowledge, Knowledge *other);

// Lets go of the map, and leaves NULL.
void knowledge_drop(Knowledge **knowledge);
