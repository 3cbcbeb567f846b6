// ld.param and st.param of a named variable. Parameters are stored like registers, so these
// instructions are moves and not memory accesses.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Call this after the op has its MemoryOperand and its data operands.
void parameter_decode(Decoder *decoder, const PtxOperand *address);
