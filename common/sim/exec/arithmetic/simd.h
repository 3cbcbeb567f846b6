// SIMD versions of the most common instructions: each computes all 32 lanes in a loop that the
// compiler vectorises. Each must give exactly the same bits as its one-lane version.
#pragma once

#include "common/sim/exec/code/op.h"

typedef struct {
    const char *opcodes; // Whole opcodes, each with a space before and after it.
    WarpFunction *function;
} SimdOperation;

// Ends with an entry of NULLs.
extern const SimdOperation SIMD_OPERATIONS[];

// NULL if this opcode has no such version.
WarpFunction *simd_function(const char *opcode);
