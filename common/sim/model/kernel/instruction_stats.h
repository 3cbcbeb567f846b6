// One instruction of a kernel, as the model sees it: its costs, and what it has done so far.
#pragma once

#include "common/sim/exec/interface/event.h"
#include "common/sim/model/hardware/device_profile.h"
#include "common/sim/model/hardware/footprint.h"
#include "common/sim/model/hardware/sm_schedule.h"
#include "common/sim/model/kernel/count_table.h"

// The last request. Most instructions repeat one shape at different addresses,
// and comparing is several times cheaper than working out the footprint again.
typedef struct {
    uint64_t offset[WARP_LANES]; // From a base near the lowest address.
    Space space;                 // SPACE_GENERIC while there is none.
    LaneMask mask;
    SectorSet sectors; // With lines counted from the base.
    BankPasses banks;
    float passes; // Through the banks, after ptxas has merged neighbouring loads.
} AccessPattern;

typedef struct {
    const PtxLocation *location; // NULL until it first runs.
    int latency;
    float slots; // The instructions that ptxas makes of it.
    Pipeline pipe;
    float pipe_cycles;
    uint64_t executions, lanes; // Not yet in the account.
    const Instruction *instruction;
    LineCounts *entry;
    LineCounts *array_entry; // For the array that it last touched.
    AccessPattern *pattern;
    bool merges_with_neighbours; // One of four shared loads that ptxas can make one.
    bool has_fixed_address;
    bool prints;
    bool adds_integers, adds_one, adds_floats; // Atomics.
} InstructionStats;

// Prepares the site when it first runs, and again when a toolkit function gets another caller.
void instruction_stats_start(InstructionStats *stats, const Event *event,
                             const DeviceProfile *profile, CountTable *table);

// Moves its runs into its account, and frees what it holds.
void instruction_stats_flush(InstructionStats *stats);
