// The ordering that atomic operations and `flush` create between tasks. The caller does the
// arithmetic, which needs no atomic instruction because one thread runs at a time.
// Each `order` is one of gcc's __ATOMIC_ constants.
#pragma once

#include "common/openmp/runtime/state.h"

// Call one of these before the access. All but atomics_begin_swap may switch threads.
void atomics_begin_read(OmpRuntime *runtime, const void *address, int order, CodeOffset code);
void atomics_begin_store(OmpRuntime *runtime, CodeOffset code);
void atomics_begin_update(OmpRuntime *runtime, const void *address, int order, CodeOffset code);
void atomics_begin_swap(OmpRuntime *runtime, const void *address, int order, CodeOffset code);

// Call this after a store, an update or a successful compare-and-swap.
void atomics_end_write(OmpRuntime *runtime, const void *address, int order);

void atomics_fence(OmpRuntime *runtime, int order);

// These enclose an update that has no atomic instruction, such as a reduction of several variables.
// Unlike a lock, they create no ordering.
void atomics_begin_region(OmpRuntime *runtime, CodeOffset code);
void atomics_end_region(OmpRuntime *runtime);
