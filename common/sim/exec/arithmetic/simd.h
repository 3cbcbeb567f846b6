// The commonest instructions again, written for a whole warp at once so that the compiler can use
// vector instructions. Each must give the very bits of its one-lane version.
#pragma once

#include "common/sim/exec/code/op.h"

typedef struct {
    const char *opcodes; // Whole opcodes, each with a space before and after it.
    RowFunction *function;
} VectorOperation;

// Ends with a row of NULLs.
extern const VectorOperation VECTOR_OPERATIONS[];

// NULL if this opcode has no such version.
RowFunction *vector_function(const char *opcode);
