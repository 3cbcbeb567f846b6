// Reads the declarations of variables and parameters, with their initial values.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Whether the current token, such as .shared, begins one.
bool variable_is_next(const PtxParser *parser);

// Reads a whole statement, which may declare several.
void variable_read(PtxParser *parser, bool is_extern);
void variable_read_parameter(PtxParser *parser);
