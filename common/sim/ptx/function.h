// Reads a kernel or a device function: its header, and its body if it has one.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Reads what follows `.entry` or `.func`.
void function_read(PtxParser *parser, bool is_kernel);

// Reads what follows `.pragma`, which may stand anywhere and changes no result.
void function_skip_pragma(PtxLexer *lexer);
