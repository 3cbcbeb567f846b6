// What the parts of the checks share. Nothing outside this folder includes it.
#pragma once

#include "common/sim/checks/order/happens_before.h"
#include "common/sim/checks/state/finding_filter.h"
#include "common/sim/checks/state/load_use.h"
#include "common/sim/checks/state/shadow_memory.h"
#include "common/sim/exec/interface/kernel_launch.h"

// A plain read of shared memory whose stamps have not been put down yet: see shared.c.
typedef struct {
    Stamp stamp;
    LaneMask mask;
    uint16_t warp, bytes;
    uint32_t address[WARP_LANES];
} PutOffRead;

// A block's shared memory. It is cut into at most 64 zones, so that a set of them is one number.
typedef struct {
    Shadow *shadow;
    uint8_t *values; // What was last stored.
    uint32_t bytes;
    int zone_shift;
    uint64_t full_zones;    // Known to have no unwritten byte.
    uint64_t changed_zones; // Written since the last barrier.
    uint64_t put_off_zones;
    PutOffRead *put_off;
    int put_off_count;
} SharedMemory;

// The stacks of a warp's threads.
typedef struct {
    LaneMask *written; // [offset] The lanes that have written this byte.
    size_t bytes;
} Stacks;

// An unfinished block. The next block in the same slot takes over its buffers.
typedef struct {
    BlockOrder order;
    SharedMemory shared;
    Stacks stacks[BLOCK_MAX_WARPS];
    const PtxLocation *last_barrier; // Or NULL.
} Block;

// What has been worked out about one instruction of a kernel.
typedef struct {
    const PtxLocation *location; // `site` is this place's.
    int site;
    Usage usage;
} Notes;

typedef struct {
    const PtxFunction *function;
    Notes *notes;
} KernelNotes;

typedef struct DeviceChecks {
    Heap *heap;
    History history;
    Findings findings;
    Block **blocks; // [slot]
    int slot_count;
    KernelNotes *kernels;
    size_t kernel_count;

    // About the running kernel:
    Notes *notes; // [instruction] The launches of a kernel share them.
    Flags flags;
    bool has_signalled; // It has polled or exchanged something, so it may be using flags or locks.
    bool has_used_global_atomics;
    const Work **rivals; // Copies and sets that may run at the same time as it.
    size_t rival_count;
} DeviceChecks;

// Some lanes of one access, all aligned and within one allocation or within shared memory.
typedef struct {
    DeviceChecks *checks;
    const Event *event;
    Block *block;
    WarpOrder *warp;
    int site;
    LaneMask mask;
    const Allocation *allocation; // NULL for shared and local memory.
    Shadow *shadow;
    uint64_t offset_mask; // Takes the tag off a shared address.
    Stamp floor;          // All stamps below this come before it.
} Visit;

static inline size_t visit_offset(const Visit *visit, int lane) {
    return (visit->event->access.address[lane] - visit->shadow->base) & visit->offset_mask;
}

static inline Usage visit_usage(const Visit *visit) {
    return visit->checks->notes[visit->event->instruction->index].usage;
}
