// Follows requests through shared memory, the caches and DRAM: counts them, and says what they
// cost.
#pragma once

#include "common/sim/exec/interface/event.h"
#include "common/sim/model/hardware/cache_model.h"
#include "common/sim/model/hardware/device_profile.h"
#include "common/sim/model/hardware/host_ranges.h"
#include "common/sim/model/kernel/count_table.h"
#include "common/sim/model/kernel/instruction_stats.h"

// On an H100, updates within about 512 bytes queue for one unit, and others go side by side.
enum { ATOMIC_UNITS = 127, ATOMIC_UNIT_BYTES = 512 };

// Cycles for which one launch keeps busy the parts that all multiprocessors share.
typedef struct {
    double l2, dram, pcie;
    double atomic[ATOMIC_UNITS];
    size_t faulted_bytes;
} DeviceBusyCycles;

typedef struct {
    const DeviceProfile *profile;
    CountTable *table;
    HostRanges host_ranges;
    CacheModel l1, l2, constant;
    uint32_t launch_number, l2_owner;
    DeviceBusyCycles load;
} MemorySystem;

typedef struct {
    int latency;       // Until a load's value can be used.
    float passes;      // Through the multiprocessor's shared memory and L1.
    KernelCount level; // What served it, as one of the TIMED_..._LOADS.
} RequestCost;

// Both must outlive the traffic.
MemorySystem memory_system_new(const DeviceProfile *profile, CountTable *table);
void memory_system_free(MemorySystem *memory);

// So that a case costs the same whatever ran before it.
void memory_system_empty_caches(MemorySystem *memory);

void memory_system_begin_launch(MemorySystem *memory);
RequestCost memory_system_access(MemorySystem *memory, InstructionStats *stats, const Event *event,
                                 int multiprocessor);
// The cycles that the busiest shared part needs for the launch so far.
double memory_system_cycles(const MemorySystem *memory);
