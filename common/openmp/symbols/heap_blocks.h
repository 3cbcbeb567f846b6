// Remembers the program's latest allocations, so that a message can say where memory came from.
#pragma once

#include <stddef.h>

#include "common/openmp/support/code_offset.h"

enum { HEAP_BLOCKS_REMEMBERED = 8192 };

typedef struct {
    uintptr_t start;
    size_t bytes;
    CodeOffset code; // The call that allocated it.
} HeapBlock;

// A ring buffer. Starts as {0}.
typedef struct {
    HeapBlock items[HEAP_BLOCKS_REMEMBERED];
    size_t added;
} HeapBlocks;

void heap_blocks_add(HeapBlocks *blocks, HeapBlock block);

// The latest block that contains an address, or NULL. The block may have been freed since.
const HeapBlock *heap_blocks_find(const HeapBlocks *blocks, uintptr_t address);
