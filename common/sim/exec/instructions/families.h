// The instruction families. Each decodes the decoder's instruction and returns true, or returns
// false, having changed nothing, if it is another family's.
#pragma once

#include "common/sim/exec/decode/decoder.h"

bool access_decode(Decoder *decoder);
bool arithmetic_decode(Decoder *decoder);
bool barrier_decode(Decoder *decoder);
bool branch_decode(Decoder *decoder);
bool call_decode(Decoder *decoder);
bool exchange_decode(Decoder *decoder);
bool move_decode(Decoder *decoder);

// ld.param and st.param of a named variable, once the op has its Reference and its data.
void parameter_decode(Decoder *decoder, const PtxOperand *address);
