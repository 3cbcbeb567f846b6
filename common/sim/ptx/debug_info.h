// Finds the variables inside each function's frame, from the DWARF that -G adds to PTX.
// Without them, running off one local array into the next would look like a legal access.
#pragma once

#include "common/sim/ptx/parser_state.h"

// Reads what follows `.section`, and keeps the bytes that frames_find_parts needs.
void frames_read_section(Reader *reader);

// Sets the `parts` of frames. Information that makes no sense is left out: this cannot fail.
void frames_find_parts(Reader *reader);
