// Translates a device address, in any space, into a pointer to the simulator's memory.
//
// This is the only bounds check that protects the simulator from a kernel. Any address is safe to
// pass, and the interpreter must not turn an address into a pointer in any other way.
#pragma once

#include "common/sim/exec/state/execution.h"

// Returns a pointer to `lowest`, if everything up to `highest + bytes` is inside one variable or
// mapping, and otherwise NULL. For a local address it points into lane 0's stack. `hint` selects a
// cache entry: pass the same number for accesses that usually use the same mapping.
uint8_t *translate_range(Execution *exec, Space space, uint64_t lowest, uint64_t highest, int bytes,
                         int hint);

typedef struct {
    uint8_t *memory; // NULL if nothing is there.
    bool is_outside; // Not wholly inside its shared or local variable.
    bool is_mapped;  // Hardware would not fault, even if `memory` is NULL.
} Translation;

Translation translate_lane(Execution *exec, Space space, uint64_t address, int bytes, int lane);

// Reads from a generic address, with no event. Returns false if the address is invalid.
bool translate_and_read(Execution *exec, uint64_t address, int lane, void *to, int bytes);
