// Words the finding for a data race: what happened, the likely mistake, and how to fix it.
#pragma once

#include "common/openmp/checks/access_record.h"
#include "common/openmp/checks/findings.h"

typedef struct {
    uintptr_t address;
    AccessRecord earlier, later;
    MemoryName name;
    bool is_update;       // The later access was a read, and its task then wrote the same address.
    bool work_is_divided; // Copied from the team.
} DataRace;

void race_messages_report(FindingLog *log, const DataRace *race);
