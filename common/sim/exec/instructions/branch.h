// Branches and traps. Backward branches also detect loops that wait for another thread or never
// end.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Decodes the current instruction. Returns false, with nothing changed, if it is not one of these.
bool branch_decode(Decoder *decoder);
