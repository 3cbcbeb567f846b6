// Loads, stores and atomics.
#pragma once

#include "common/sim/exec/code/op.h"

const Op *load_store_execute(Execution *exec, const Op *op, LaneMask mask);
