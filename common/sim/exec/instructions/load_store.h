// Loads, stores and atomics.
#pragma once

#include "common/sim/exec/decode/decoder.h"

const Op *access_step(Run *run, const Op *op, LaneMask mask);

// Takes .cta, .gpu or .sys. With none of them the scope is the device.
Scope access_take_scope(Decoder *decoder);
