// The commonest instructions again, written for a whole warp at once so that the compiler can use
// vector instructions. Each must give the very bits of its one-lane version.
#pragma once

#include "common/sim/exec/code/op.h"

typedef struct {
    const char *opcodes; // Whole opcodes, each with a space before and after it.
    WarpFunction *function;
} SimdOperation;

// Ends with a row of NULLs.
extern const SimdOperation SIMD_OPERATIONS[];

// NULL if this opcode has no such version.
WarpFunction *simd_function(const char *opcode);
