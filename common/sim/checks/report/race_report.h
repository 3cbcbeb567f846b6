// Describes a race. It is reported on the line that reads, and names the line that writes.
#pragma once

#include "common/sim/checks/state/check_state.h"

// The smallest group that holds both threads.
typedef enum { REACH_WARP, REACH_BLOCK, REACH_GRID, REACH_STREAMS } Reach;

typedef enum {
    CLASH_PLAIN,
    CLASH_SAME_VALUE,  // Two stores of one value.
    CLASH_LOST_UPDATE, // Two threads read and then write on one line, as in `count += 1`.
} Clash;

Reach race_reach(const Visit *visit, Stamp old);

// `now` is the stamp of a lane of the visit.
void race_report(const Visit *visit, Stamp now, Stamp old, Clash clash);

// One side of a race between streams: a thread's stamp, or else a copy or a set.
typedef struct {
    Stamp stamp;
    const Work *transfer;
    bool writes; // Of a transfer.
} Party;

void race_report_streams(DeviceChecks *checks, const Allocation *allocation, Party now, Party old);
