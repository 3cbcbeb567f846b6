// Turns PTX operands into Operands, which name the vectors that an op reads and writes.
// An operand of the wrong kind marks the op as unsupported, and the result is still safe to store.
#pragma once

#include "common/sim/exec/decode/decoder.h"

Operand decoder_source(Decoder *decoder, const PtxOperand *operand, PtxType type);
Operand decoder_result(Decoder *decoder, const PtxOperand *operand, PtxType type);
// Fills the op's first two results from `a` or from `a|p`.
void decoder_result_pair(Decoder *decoder, const PtxOperand *operand, PtxType type);
Operand decoder_constant(Decoder *decoder, uint64_t value, PtxType type);
Operand operand_at(Storage storage, uint32_t vector, PtxType type);
