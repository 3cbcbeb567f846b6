// Gives each register of a function its rows. PTX uses a new register for nearly every value, so
// registers that are never needed at once share rows, and a warp's rows stay in the CPU's cache.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Sets each register's `vector`, adds to the routine's `vectors`, and sets its `live_registers`.
void registers_allocate(Decoder *decoder);
