// Announces the blocks of the C library's heap that the program uses, whether the program allocated
// them or the runtime did on its behalf.
#pragma once

#include "common/openmp/runtime/state.h"

// Announces a new block, and returns it. `start` may be NULL.
void *program_heap_add(OmpRuntime *runtime, void *start, size_t bytes, CodeOffset code);

// Call this before a block is freed or resized. `start` may be NULL.
void program_heap_remove(OmpRuntime *runtime, void *start);

void program_heap_free(OmpRuntime *runtime, void *start);

// Announces that a range of memory, on the heap or on a stack, is about to hold a new object.
void program_memory_reused(OmpRuntime *runtime, uintptr_t start, size_t bytes);
