// Reports the faults that the interpreter detects, such as divergent barriers, deadlocks and
// endless loops. Call it for each EVENT_FAULT.
#pragma once

#include "common/sim/checks/state/check_state.h"

void faults_report(FindingFilter *findings, const Event *event);
