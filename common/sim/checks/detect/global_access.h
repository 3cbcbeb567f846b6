// Follows what kernels do to global and constant memory.
#pragma once

#include "common/sim/checks/state/check_state.h"

// Takes a visit that has no memory filled in yet.
void global_access_check(CheckedAccess *checked);
