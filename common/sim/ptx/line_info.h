// Ties instructions to lines of source code, from the .file and .loc directives.
#pragma once

#include "common/sim/ptx/parser_state.h"

// nvcc puts .file after the code that refers to it, so these are all read first.
void line_info_read_files(PtxParser *parser, const char *text);

// Each reads what follows its directive.
void line_info_read_file(PtxParser *parser);
void line_info_read_loc(PtxParser *parser);

void line_info_start_function(PtxParser *parser);
// Gives the current function's latest instruction its place.
void line_info_label_instruction(PtxParser *parser);
