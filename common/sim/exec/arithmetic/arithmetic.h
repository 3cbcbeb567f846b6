// Instructions that only compute. Each is a row in a table, with a function for one lane.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Decodes the current instruction. Returns false if no table has it.
bool arithmetic_decode(Decoder *decoder);

// NULL if there is no such operation on this type.
LaneFunction *arithmetic_function(const char *name, PtxType type);

// Applies a function of halves to both halves of a pair.
uint64_t arithmetic_on_pair(LaneFunction *function, const OpForm *form, LaneValues *values);

// Makes the op, whose operands are decoded, run `function`. If vector.c has this opcode, that
// version runs instead.
void arithmetic_use(Op *op, LaneFunction *function, const char *opcode);
