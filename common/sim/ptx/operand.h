// Reads the operands of instructions, and the registers that they name.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Reads what follows `.reg`, up to and including the semicolon.
void operand_declare_registers(PtxParser *parser);

// A label may be used before it appears, so an unknown name is taken for one: an OPERAND_LABEL
// whose index is the scope to search from. operand_resolve_labels settles it after the function.
PtxOperand operand_read(PtxParser *parser);
void operand_resolve_labels(PtxParser *parser, PtxOperand *operands, int count);

// Reads operands, and the commas between them, up to and including `closer`.
PtxOperand operand_read_all(PtxParser *parser, const char *closer);

// Reads `+4`, `+-4` or `-4` if it comes next.
uint64_t operand_read_offset(PtxParser *parser);
