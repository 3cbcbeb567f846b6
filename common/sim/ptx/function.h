// Parses a kernel or a device function: its header, and its body if it has one. Errors go to
// lexer_fail.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Reads what follows `.entry` or `.func`.
void function_read(PtxParser *parser, bool is_kernel);

// Skips what follows `.pragma`, which may appear anywhere and never changes a result.
void function_skip_pragma(PtxLexer *lexer);
