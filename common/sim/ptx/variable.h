// Reads the declarations of variables and parameters, with their initial values.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Whether the current token, such as .shared, begins one.
bool variable_is_next(const Reader *reader);

// Reads a whole statement, which may declare several.
void variable_read(Reader *reader, bool is_extern);
void variable_read_parameter(Reader *reader);
