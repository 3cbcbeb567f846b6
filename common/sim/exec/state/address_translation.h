// Finds the bytes that a device address stands for, in any space.
#pragma once

#include "common/sim/exec/state/execution.h"

// Where all of `lowest` to `highest + bytes` is, if that lies inside one variable or mapping.
// Otherwise NULL. For the stack this is lane 0's copy. `hint` is any number that tends to come
// with the same mapping.
uint8_t *translate_range(Execution *exec, Space space, uint64_t lowest, uint64_t highest, int bytes,
                         int hint);

typedef struct {
    uint8_t *memory; // NULL if nothing is there.
    bool is_outside; // Not wholly inside its shared or local variable.
    bool is_mapped;  // Hardware would let it pass, even if nothing is there.
} Translation;

Translation translate_lane(Execution *exec, Space space, uint64_t address, int bytes, int lane);

// Reads at a generic address without telling the observers. False if it cannot.
bool translate_and_read(Execution *exec, uint64_t address, int lane, void *to, int bytes);
