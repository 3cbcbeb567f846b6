// Decides where the lanes of a warp come together again after a branch has parted them.
//
// Ops are ranked so that each comes after all that lead to it, loops' back edges aside, and a
// whole loop comes before what follows it. The path at the lowest rank always runs first, so the
// others wait for it at the first op that they have in common. The order of the PTX text will not
// do: nvcc moves rare branches to the end of the function.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Sets `rank`, `is_join` and `closes_loop` in every op of the function being decoded.
void reconvergence_rank_ops(Decoder *decoder);
