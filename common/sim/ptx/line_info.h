// Ties instructions to lines of source code, from the .file and .loc directives.
#pragma once

#include "common/sim/ptx/parser_state.h"

// nvcc puts .file after the code that refers to it, so these are all read first.
void place_read_files(Reader *reader, const char *text);

// Each reads what follows its directive.
void place_read_file(Reader *reader);
void place_read_location(Reader *reader);

void place_start_function(Reader *reader);
// Gives the current function's latest instruction its place.
void place_instruction(Reader *reader);
