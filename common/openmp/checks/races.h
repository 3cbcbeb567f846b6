// Collects the pairs of accesses that race, and reports one finding for each variable.
#pragma once

#include "common/openmp/checks/array_counts.h"
#include "common/openmp/checks/race_messages.h"

enum { MOST_DATA_RACES = 8 }; // One mistake causes many races, and this many fill a screen.

typedef struct {
    const OmpRuntime *runtime;
    const ArrayCounts *arrays;
    FindingLog *findings;
    DataRace items[MOST_DATA_RACES];
    int count, reported;
    AddressMap seen_pairs; // Of positions in the code.
} DataRaces;

// `races` must be zeroed.
void races_start(DataRaces *races, OmpRuntime *runtime, const ArrayCounts *arrays,
                 FindingLog *findings);

// `later` is the access that the current task is about to make.
void races_add(DataRaces *races, uintptr_t address, const AccessRecord *earlier,
               const AccessRecord *later);

// Reports the races found since the last call. This also happens at the end of each time slice.
// Reporting is delayed because the task's next access shows whether a read was part of an update.
void races_report(DataRaces *races);
