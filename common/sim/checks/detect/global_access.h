// Checks a kernel's accesses to global and constant memory.
#pragma once

#include "common/sim/checks/state/check_state.h"

// Fills in the allocation and the shadow of `checked`, and runs each check on it.
void global_access_check(CheckedAccess *checked);
