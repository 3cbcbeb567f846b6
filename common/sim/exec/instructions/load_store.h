// Loads, stores and atomics.
#pragma once

#include "common/sim/exec/code/op.h"

const Op *access_step(Run *run, const Op *op, LaneMask mask);
