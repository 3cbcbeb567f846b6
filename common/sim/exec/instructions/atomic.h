// The read-modify-write of an atomic instruction, for one lane. The caller has checked the address.
#pragma once

#include "common/sim/exec/state/execution.h"

typedef struct {
    uint64_t old; // Extended to 64 bits, as the op's type says.
    bool has_changed;
} AtomicUpdate;

// Stores `updated` unless another worker has changed the memory, which held `*old`. In that case it
// returns false, and sets `*old` to the new contents.
static inline bool atomic_replace(uint8_t *memory, int bytes, uint64_t *old, uint64_t updated) {
    uint64_t expected = *old;
    if (bytes == 2)
        *old = __sync_val_compare_and_swap((uint16_t *)memory, expected, updated);
    else if (bytes == 4)
        *old = __sync_val_compare_and_swap((uint32_t *)memory, expected, updated);
    else if (bytes == 8)
        *old = __sync_val_compare_and_swap((uint64_t *)memory, expected, updated);
    else
        *old = __sync_val_compare_and_swap(memory, expected, updated);
    return *old == expected;
}

// `b` and `c` are the instruction's operands.
static inline AtomicUpdate atomic_update(const Execution *exec, const Op *op, uint8_t *memory,
                                         uint64_t b, uint64_t c) {
    bool is_global = exec->event.access.space == SPACE_GLOBAL;
    OpForm form = op->form;
    // On hardware, a float atomic flushes subnormal numbers in global memory but not in shared
    // memory.
    form.flushes = form.type.bits == 32 && form.type.kind == TYPE_FLOAT && is_global;
    int bytes = memory_operand_bytes(&op->memory) > 8 ? 8 : memory_operand_bytes(&op->memory);
    uint64_t bits = read_value(memory, bytes), old, updated;
    bool is_contended = is_global && exec_is_parallel(exec);
    do {
        old = extend(bits, 8 * bytes, form.type.kind == TYPE_SIGNED);
        updated = op->each_lane(&form, &(LaneValues){.a = old, .b = b, .c = c});
    } while (is_contended && !atomic_replace(memory, bytes, &bits, updated));
    if (!is_contended)
        copy_bytes(memory, &updated, bytes);
    return (AtomicUpdate){old, extend(updated, 8 * bytes, false) != bits};
}
