// mov in all its forms, and the instructions that convert and test addresses (cvta, isspacep).
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Decodes the current instruction. Returns false, with nothing changed, if it is not one of these.
bool move_decode(Decoder *decoder);
