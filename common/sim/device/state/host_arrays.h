// Where arrays in ordinary host memory end: those of a graded case, and those that the client
// knows.
#pragma once

#include "common/sim/protocol/messages.h"

typedef struct {
    const char *name;
    bool is_allocator; // The name is that of what made it, "malloc" or "new".
    uint64_t address;
    size_t bytes;
} HostArray;

typedef struct HostArrays HostArrays;

HostArrays *host_arrays_new(void);
void host_arrays_delete(HostArrays *arrays);
void host_arrays_name(HostArrays *arrays, HostArray array);
void host_arrays_forget_names(HostArrays *arrays);

// The array that holds this address, or that ends just before it. `block` is what the client said.
bool host_arrays_find(const HostArrays *arrays, uint64_t address, const HostBlock *block,
                      HostArray *found);
