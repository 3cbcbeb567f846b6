// Register allocation: assigns vectors to each register of a function. PTX uses a new register for
// nearly every value. Registers that are never live at the same time share vectors, which keeps a
// warp's registers small enough for the CPU's cache.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Call this after the first pass over a function. It sets each register's `vector`, and the
// routine's `vectors` and `live_registers`.
void registers_allocate(Decoder *decoder);
