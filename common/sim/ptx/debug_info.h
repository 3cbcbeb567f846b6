// Finds the variables inside each function's frame, from the DWARF that -G adds to PTX.
// Without them, running off one local array into the next would look like a legal access.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Reads what follows `.section`, and keeps the bytes that debug_info_find_variables needs.
void debug_info_read_section(PtxParser *parser);

// Sets the `frame_variables` of frames. Information that makes no sense is left out: this cannot
// fail.
void debug_info_find_variables(PtxParser *parser);
