// What a kernel goes on to do with the value of a load, judged from the instructions after it.
#pragma once

#include "common/sim/ptx/module.h"

typedef struct {
    bool decides_branch; // As a flag's value does, and a term of a sum does not.
    // It is a step in copying a whole struct, whose padding and unused members may be unwritten.
    bool copies_struct;
    // It is the first guess of a compare-and-swap loop, which does not mind if it is out of date.
    bool starts_cas_loop;
    // The optimiser may have moved it out of an `if`, so that threads make it only to ignore it.
    bool may_be_ignored;
    bool is_compared;
} LoadUse;

LoadUse load_use_of(const PtxModule *module, const PtxInstruction *load);
