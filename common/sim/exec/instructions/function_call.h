// Function calls, returns and the exit of a thread.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Decodes the current instruction. Returns false, with nothing changed, if it is not one of these.
bool call_decode(Decoder *decoder);
