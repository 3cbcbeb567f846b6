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
    Sectors sectors; // With lines counted from the base.
    Banks banks;
    float passes; // Through the banks, after ptxas has merged neighbouring loads.
} Shape;

typedef struct {
    const PtxLocation *location; // NULL until it first runs.
    int latency;
    float slots; // The instructions that ptxas makes of it.
    Pipe pipe;
    float pipe_cycles;
    uint64_t runs, lanes; // Not yet in the account.
    const Instruction *instruction;
    Account *account;
    Account *array_account; // For the array that it last touched.
    Shape *shape;
    bool joins_neighbours; // One of four shared loads that ptxas can make one.
    bool has_fixed_address;
    bool prints;
    bool adds_integers, adds_one, adds_floats; // Atomics.
} Site;

// Prepares the site when it first runs, and again when a toolkit function gets another caller.
void site_open(Site *site, const Event *event, const DeviceProfile *profile, Ledger *ledger);

// Moves its runs into its account, and frees what it holds.
void site_close(Site *site);
