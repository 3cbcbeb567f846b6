// Describes the faults that the interpreter itself notices: barriers, deadlocks and endless loops.
#pragma once

#include "common/sim/checks/state/check_state.h"

void faults_report(FindingFilter *findings, const Event *event);
