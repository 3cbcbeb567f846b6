// What blocks that run ahead of their turn do to global memory. Their stores are held back, and
// what their loads saw is kept. If each load would have seen the same at its proper turn, the
// blocks have done exactly what they would have done then, and the stores can be made.
#pragma once

#include "common/sim/exec/code.h"

// One access by a warp.
typedef struct {
    uint32_t offsets[WARP_LANES]; // Of each lane's bytes, from `memory`.
    uint8_t *memory;
    // The lanes' bytes, side by side: what they loaded, or are to store, or an atomic's operands.
    // Once a store or an atomic is made, they are the bytes that it replaced.
    uint8_t *copies;
    const Op *op;
    LaneMask mask;
} Deed;

typedef struct {
    Deed *deeds;
    size_t deed_count;
    uint8_t *copies;
    size_t copied_bytes;
} Draft;

Draft draft_new(void);
void draft_free(Draft *draft);
void draft_clear(Draft *draft);

// Notes an access, and returns the copies that it must use in place of `memory`. Returns NULL if
// the draft is full, or if the access may be a signal between blocks. Idle lanes' offsets must be
// safe to read.
uint8_t *draft_add(Draft *draft, const Op *op, LaneMask mask, uint8_t *memory, const Row *offsets);

// Makes the stores and atomics. If a load has turned out wrong, it changes nothing and returns
// false.
bool draft_commit(Draft *draft);
