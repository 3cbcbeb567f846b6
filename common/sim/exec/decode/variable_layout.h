// Finds a place for each variable when an instruction first names it.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Call these before and after all decoding. The second places the shared variables that it has
// seen, in the order of their declarations, which is the order in which hardware packs them.
void layout_arguments(Decoder *decoder);
void layout_shared(Decoder *decoder);

// Whether the variable's address needs the running call's frame_address added to it.
bool layout_is_on_stack(const Decoder *decoder, int variable);
uint64_t layout_address(Decoder *decoder, int variable);

// What to add to the address of a frame, so that it is tagged for the variable at this offset.
uint64_t layout_frame_variable_tag(Decoder *decoder, int frame, uint64_t offset);

// Whether the variable is one of the kernel's own parameters.
bool layout_is_argument(const Decoder *decoder, int variable);
// The rows of any other .param variable of the function being decoded.
CallParameter layout_parameter(Decoder *decoder, int variable);
