// Parses the declarations of variables and parameters, with their initial values, and adds them to
// the module and to the current scope.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Whether the current token, such as .shared, starts a declaration.
bool variable_is_next(const PtxParser *parser);

// Reads a whole statement, which may declare several.
void variable_read(PtxParser *parser, bool is_extern);
void variable_read_parameter(PtxParser *parser);
