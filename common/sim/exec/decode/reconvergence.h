// Decides where the lanes of a warp reconverge after they have diverged at a branch.
//
// Each op gets a rank that is higher than the ranks of the ops that lead to it, ignoring the back
// edges of loops. A whole loop is ranked before the code that follows it. The path with the lowest
// rank always runs first, so the other paths wait at the first op that they have in common. The
// order of the PTX text cannot be used, because nvcc moves rare branches to the end of the
// function.
#pragma once

#include "common/sim/exec/decode/decoder.h"

// Sets `rank`, `is_join` and `closes_loop` in every op of the function being decoded.
void reconvergence_rank_ops(Decoder *decoder);
