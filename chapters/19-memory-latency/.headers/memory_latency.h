// What the driver calls. README.md gives the task.
#pragma once

#include <cuda_runtime.h>

enum { RING_SLOTS = 256, TABLE_SLOTS = 1024 };

typedef enum { REGISTERS, SHARED, CONSTANT, LOCAL, L1_CACHE, L2_CACHE, DRAM, MEMORIES } Memory;

typedef struct {
    float cycles; // For one hop, on average.
    unsigned end; // The index at which the chase stopped.
} Chase;

// Times `hops` hops round `ring`, from index 0, with the ring in the given memory.
// Both pointers lead to device memory. Returns the first error that CUDA reported.
cudaError_t measure_latency(Memory memory, const unsigned *ring, int hops, Chase *chase);

// Sets ends[i] to where `hops` hops through `table` lead from starts[i], for each i below n.
// All three arrays are in device memory.
cudaError_t walk_staged(const unsigned *table, const unsigned *starts, unsigned *ends, int n,
                        int hops);

// The fewest reads of a word for which staging it takes fewer cycles than not. 0 if it never does.
int reads_to_pay(int near_cycles, int far_cycles);
