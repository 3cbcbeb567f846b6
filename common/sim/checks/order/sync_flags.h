// The addresses that a kernel has written after a fence, and what a reader of each one learns.
#pragma once

#include <stddef.h>

#include "common/sim/checks/order/vector_clock.h"

typedef struct {
    uint64_t key; // Never 0.
    Knowledge *for_all;
    Knowledge *for_block; // From __threadfence_block: only `block` learns it.
    uint64_t block;
} Flag;

// A hash table, which starts as {0}.
typedef struct {
    Flag *slots;
    size_t slot_count, count;
} Flags;

// NULL if there is none.
Flag *flags_find(const Flags *flags, uint64_t key);
// Finds the flag or makes it. Other flags may move.
Flag *flags_add(Flags *flags, uint64_t key);
void flags_clear(Flags *flags);
