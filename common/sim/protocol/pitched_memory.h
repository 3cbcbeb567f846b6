// Rows of bytes with gaps between them, and copies between those and a packed buffer.
// An `offset` counts the bytes of the rows only, as if there were no gaps.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t address;
    uint64_t row_bytes, pitch;
} PitchedMemory;

static inline PitchedMemory pitched_single_row(uint64_t address, size_t bytes) {
    return (PitchedMemory){address, bytes, bytes};
}

void pitched_gather(void *packed, PitchedMemory from, size_t offset, size_t bytes);

// With `only_changes`, pages that already hold the right bytes are not written. Memory that is
// still all zeros then costs no real memory.
void pitched_scatter(PitchedMemory to, size_t offset, const void *packed, size_t bytes,
                     bool only_changes);

// Both sides have rows of the same length, and `bytes` is a multiple of it.
void pitched_move(PitchedMemory to, PitchedMemory from, size_t bytes);
