// Follows what kernels do to global and constant memory.
#pragma once

#include "common/sim/checks/state/check_state.h"

// The allocation's shadow, made if need be.
Shadow *global_shadow(Allocation *allocation);

// Takes a visit that has no memory filled in yet.
void global_visit(Visit *visit);
