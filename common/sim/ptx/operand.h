// Parses register declarations and the operands of instructions. Call these only inside a function.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Reads what follows `.reg`, up to and including the semicolon.
void operand_declare_registers(PtxParser *parser);

// A label may be used before it is defined, so an unknown name becomes an OPERAND_LABEL whose index
// is the current scope. At the end of the function, operand_resolve_labels looks the name up.
PtxOperand operand_read(PtxParser *parser);
void operand_resolve_labels(PtxParser *parser, PtxOperand *operands, int count);

// Reads operands, and the commas between them, up to and including `closer`.
PtxOperand operand_read_all(PtxParser *parser, const char *closer);

// Reads `+4`, `+-4` or `-4` if it comes next.
uint64_t operand_read_offset(PtxParser *parser);
