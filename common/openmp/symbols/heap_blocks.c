#include "common/openmp/symbols/heap_blocks.h"

void heap_blocks_add(HeapBlocks *blocks, HeapBlock block) {
    blocks->items[blocks->added++ % HEAP_BLOCKS_REMEMBERED] = block;
}

const HeapBlock *heap_blocks_find(const HeapBlocks *blocks, uintptr_t address) {
    for (size_t age = 1; age <= blocks->added && age <= HEAP_BLOCKS_REMEMBERED; age++) {
        const HeapBlock *block = &blocks->items[(blocks->added - age) % HEAP_BLOCKS_REMEMBERED];
        if (address - block->start < block->bytes)
            return block;
    }
    return NULL;
}
