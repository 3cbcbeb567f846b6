#include "common/sim/device/state/host_arrays.h"

#include <stdlib.h>

#include "common/base/memory.h"

struct HostArrays {
    HostArray *named;
    size_t named_count;
};

HostArrays *host_arrays_new(void) {
    return memory_new(1, sizeof(HostArrays));
}

void host_arrays_delete(HostArrays *arrays) {
    free(arrays->named);
    free(arrays);
}

void host_arrays_name(HostArrays *arrays, HostArray array) {
    arrays->named = memory_resize(arrays->named, arrays->named_count + 1, sizeof array);
    arrays->named[arrays->named_count++] = array;
}

void host_arrays_forget_names(HostArrays *arrays) {
    arrays->named_count = 0;
}

static bool read_block(uint64_t address, const HostBlock *block, HostArray *found) {
    *found = (HostArray){.name = block->origin == BLOCK_FROM_MALLOC ? "malloc"
                                 : block->origin == BLOCK_FROM_NEW  ? "new"
                                                                    : block->name,
                         .is_allocator = block->origin != BLOCK_DECLARED,
                         .address = block->address,
                         .bytes = block->bytes};
    return block->origin != BLOCK_UNKNOWN && block->origin <= BLOCK_DECLARED &&
           address - block->address <= block->bytes;
}

bool host_arrays_find(const HostArrays *arrays, uint64_t address, const HostBlock *block,
                      HostArray *found) {
    // One array may start where another ends, and then the address belongs to the later one.
    const HostArray *best = NULL;
    for (size_t i = 0; i < arrays->named_count; i++) {
        const HostArray *array = &arrays->named[i];
        if (address - array->address <= array->bytes &&
            (best == NULL || array->address + array->bytes > best->address + best->bytes))
            best = array;
    }
    if (best == NULL)
        return read_block(address, block, found);
    *found = *best;
    return true;
}
