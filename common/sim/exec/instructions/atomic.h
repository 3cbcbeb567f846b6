// The read-modify-write of an atomic instruction, for one lane. The caller has checked the address.
#pragma once

#include "common/sim/exec/state/execution.h"

// A value of the op's type, extended to 64 bits.
static inline uint64_t atomic_value_at(const Op *op, const uint8_t *memory) {
    int bytes = memory_operand_bytes(&op->memory);
    return extend(read_value(memory, bytes), 8 * bytes, op->form.type.kind == TYPE_SIGNED);
}

// `b` and `c` are the instruction's operands. Returns the old value.
static inline uint64_t atomic_update(const Op *op, Space space, uint8_t *memory, uint64_t b,
                                     uint64_t c) {
    OpForm form = op->form;
    // On hardware, a float atomic flushes subnormal numbers in global memory but not in shared
    // memory.
    form.flushes = form.type.bits == 32 && form.type.kind == TYPE_FLOAT && space == SPACE_GLOBAL;
    uint64_t old = atomic_value_at(op, memory);
    uint64_t updated = op->each_lane(&form, &(LaneValues){.a = old, .b = b, .c = c});
    int bytes = memory_operand_bytes(&op->memory);
    copy_bytes(memory, &updated, bytes > 8 ? 8 : bytes);
    return old;
}
