// Usually all lanes of a warp access the same variable or allocation, so it is enough to check the
// lowest and the highest address. Otherwise each lane's address is translated separately.
#include "common/sim/exec/instructions/load_store.h"

#include "common/sim/exec/code/address.h"
#include "common/sim/exec/instructions/atomic.h"
#include "common/sim/exec/state/address_translation.h"

// The range of the lanes' addresses. Inactive lanes use the address of the first active lane.
typedef struct {
    LaneVector offsets; // From the lowest.
    uint32_t lowest, highest;
    uint32_t offset_bits; // All the offsets, or-ed together.
    bool is_scattered;    // The upper halves of the addresses differ.
} AddressRange;

typedef struct {
    _Alignas(64) uint64_t addresses[WARP_LANES];
    uint8_t stored[WARP_LANES][ACCESS_MAX_BYTES];
    uint8_t *memory[WARP_LANES];
    uint8_t scratch[ACCESS_MAX_BYTES]; // Replaces memory for small overruns that hardware allows.
} LaneBuffers;

static inline uint32_t choose(LaneMask mask, int lane, uint32_t chosen, uint32_t otherwise) {
    uint32_t all = -(uint32_t)((mask & LANE_BITS.lane[lane]) != 0);
    return (chosen & all) | (otherwise & ~all);
}

static inline __attribute__((always_inline)) void
find_address_range(AddressRange *range, const LaneVector *base, bool is_wide, LaneMask mask) {
    int first = first_lane(mask);
    uint32_t lowest = UINT32_MAX, highest = 0, bits = 0, differences = 0;
    const LaneVector *low = base;
    if (mask != ALL_LANES) {
        uint32_t first_address = base->lane[first];
        FOR_ALL_LANES(i)
            range->offsets.lane[i] = choose(mask, i, base->lane[i], first_address);
        low = &range->offsets;
    }
    FOR_ALL_LANES(i) {
        lowest = low->lane[i] < lowest ? low->lane[i] : lowest;
        highest = low->lane[i] > highest ? low->lane[i] : highest;
    }
    FOR_ALL_LANES(i)
        bits |= range->offsets.lane[i] = low->lane[i] - lowest;
    if (is_wide) {
        uint32_t high = base[1].lane[first];
        FOR_ALL_LANES(i)
            differences |= choose(mask, i, base[1].lane[i] ^ high, 0);
    }
    range->lowest = lowest;
    range->highest = highest;
    range->offset_bits = bits;
    range->is_scattered = differences != 0;
}

// Sets the event's access, except for `lowest` and `highest`. Assigning each field is faster than
// a compound literal, which clears the whole struct first.
static inline void describe_access(Execution *exec, const Op *op, Space space,
                                   const LaneBuffers *lanes) {
    const MemoryOperand *memory = &op->memory;
    WarpAccess *access = &exec->event.access;
    access->kind = memory->kind;
    access->space = space;
    access->order = memory->order;
    access->scope = memory->scope;
    access->bytes = memory_operand_bytes(memory);
    access->is_read_only = memory->is_read_only;
    access->skips_l1 = memory->skips_l1;
    access->returns_value = memory->returns_value;
    access->is_exchange = memory->is_exchange;
    access->address = lanes->addresses;
    access->stored = lanes->stored;
    access->before = lanes->memory;
    access->misaligned = access->unmapped = access->outside = access->written = 0;
}

static void emit(Execution *exec, LaneMask mask) {
    if (exec->event.access.space != SPACE_PARAMETER)
        exec_emit(exec, EVENT_ACCESS, mask);
}

// Adds the address and the value to a hash, so that branch.c can detect a loop that polls.
static void note_poll(Execution *exec, const uint8_t *memory, int bytes) {
    uint64_t digest = (uintptr_t)memory * 31 + read_value(memory, bytes);
    exec->warp->poll = (exec->warp->poll + digest) * UINT64_C(0x9e3779b97f4a7c15) | 1;
}

static void gather_stored(const Execution *exec, const Op *op, LaneBuffers *lanes) {
    int bytes = op->memory.element_bytes;
    for (int k = 0; k < op->memory.elements; k++) {
        const LaneVector *vectors = exec_vectors(exec, op->sources[k]);
        // This copies 4 bytes even for a smaller element. The next element overwrites the extra
        // bytes.
        for (int word = 0; 4 * word < bytes; word++) {
#pragma GCC unroll 32
            for (int i = 0; i < WARP_LANES; i++)
                memcpy(&lanes->stored[i][k * bytes + 4 * word], &vectors[word].lane[i], 4);
        }
    }
}

// A lane's elements are read in one move, because another worker may be storing to them.
static void load_lanes(Execution *exec, const Op *op, LaneMask mask, const LaneBuffers *lanes) {
    int bytes = op->memory.element_bytes;
    FOR_EACH_LANE(lane, mask) {
        uint8_t loaded[ACCESS_MAX_BYTES];
        copy_bytes(loaded, lanes->memory[lane], memory_operand_bytes(&op->memory));
        for (int k = 0; k < op->memory.elements; k++)
            exec_write(exec, op->results[k], lane, read_value(loaded + k * bytes, bytes));
    }
    if (op->memory.order != ORDER_PLAIN)
        note_poll(exec, lanes->memory[first_lane(mask)], bytes);
}

static void store_lanes(Execution *exec, const Op *op, LaneMask mask, const LaneBuffers *lanes) {
    int bytes = memory_operand_bytes(&op->memory);
    FOR_EACH_LANE(lane, mask)
        copy_bytes(lanes->memory[lane], lanes->stored[lane], bytes);
    exec->changes += exec->event.access.space != SPACE_LOCAL;
}

static void update_lanes(Execution *exec, const Op *op, LaneMask mask, const LaneBuffers *lanes) {
    WarpAccess *access = &exec->event.access;
    bool has_changed = false;
    FOR_EACH_LANE(lane, mask) {
        uint64_t b = exec_read(exec, op->sources[0], lane),
                 c = exec_read(exec, op->sources[1], lane);
        AtomicUpdate update = atomic_update(exec, op, lanes->memory[lane], b, c);
        if (!op->memory.is_result_unused)
            exec_write(exec, op->results[0], lane, update.old);
        has_changed |= update.has_changed;
        if (!op->memory.is_compare || update.old == b)
            access->written |= 1u << lane;
    }
    if (has_changed)
        exec->changes++;
    else if (op->memory.returns_value && !op->memory.is_result_unused)
        note_poll(exec, lanes->memory[first_lane(mask)], access->bytes);
}

static void order_between_workers(const Execution *exec, const Op *op) {
    if (op->memory.order >= ORDER_ACQUIRE && exec_is_parallel(exec))
        atomic_thread_fence(memory_order_seq_cst);
}

// Emits the access that exec->event describes, and performs it.
static void perform_access(Execution *exec, const Op *op, LaneMask mask, const LaneBuffers *lanes) {
    order_between_workers(exec, op);
    if (op->memory.kind == ACCESS_ATOMIC)
        update_lanes(exec, op, mask, lanes);
    emit(exec, mask);
    if (op->memory.kind == ACCESS_LOAD)
        load_lanes(exec, op, mask, lanes);
    else if (op->memory.kind == ACCESS_STORE)
        store_lanes(exec, op, mask, lanes);
    order_between_workers(exec, op);
}

static void access_in_space(Execution *exec, const Op *op, Space space, LaneMask mask,
                            LaneBuffers *lanes) {
    describe_access(exec, op, space, lanes);
    WarpAccess *access = &exec->event.access;
    access->lowest = UINT64_MAX;
    access->highest = 0;
    FOR_EACH_LANE(lane, mask) {
        uint64_t address = lanes->addresses[lane];
        Translation target = translate_lane(exec, space, address, access->bytes, lane);
        if ((space == SPACE_PARAMETER && access->kind != ACCESS_LOAD) ||
            (target.is_outside && exec->launch->stops_at_overrun))
            target.is_mapped = false;
        lanes->memory[lane] = target.memory != NULL ? target.memory : lanes->scratch;
        access->outside |= (LaneMask)target.is_outside << lane;
        access->unmapped |= (LaneMask)!target.is_mapped << lane;
        access->misaligned |= (LaneMask)((address & (access->bytes - 1)) != 0) << lane;
        access->lowest = address < access->lowest ? address : access->lowest;
        access->highest = address > access->highest ? address : access->highest;
    }
    if (access->misaligned == 0 && access->unmapped == 0) {
        perform_access(exec, op, mask, lanes);
        return;
    }
    emit(exec, mask);
    LaneMask misaligned = access->misaligned & ~access->unmapped;
    exec_stop(exec,
              (Fault){misaligned != 0 ? FAULT_MISALIGNED : FAULT_ILLEGAL_ADDRESS,
                      exec_first_thread(exec, misaligned != 0 ? misaligned : access->unmapped),
                      .detail = space == SPACE_PARAMETER ? "a kernel's argument" : NULL});
}

static inline Space space_of(const Op *op, uint64_t address) {
    return op->memory.space == SPACE_GENERIC ? address_space(address) : op->memory.space;
}

static const Op *access_each_lane(Execution *exec, const Op *op, LaneMask mask) {
    LaneBuffers lanes = {0};
    LaneMask in_space[SPACE_PARAMETER + 1] = {0};
    FOR_EACH_LANE(lane, mask) {
        uint64_t address = exec_read(exec, op->memory.base, lane) + op->memory.offset;
        Space space = space_of(op, address);
        in_space[space] |= 1u << lane;
        lanes.addresses[lane] = space == SPACE_SHARED ? (uint32_t)address : address;
    }
    if (op->memory.kind == ACCESS_STORE)
        gather_stored(exec, op, &lanes);
    for (Space space = SPACE_GLOBAL; space <= SPACE_PARAMETER && !exec->has_stopped; space++)
        if (in_space[space] != 0)
            access_in_space(exec, op, space, in_space[space], &lanes);
    return exec->has_stopped ? NULL : op + 1;
}

// Not inlined: gcc would then copy all 32 offsets to the stack before the loop, which is slower.
__attribute__((noinline)) static void gather_words(LaneVector *to, const uint8_t *memory,
                                                   const LaneVector *offsets) {
#pragma GCC unroll 32
    for (int i = 0; i < WARP_LANES; i++)
        memcpy(&to->lane[i], memory + offsets->lane[i], 4);
}

static inline void load_vectors(const Execution *exec, const Op *op, LaneMask mask,
                                const uint8_t *memory, const LaneVector *offsets) {
    for (int k = 0; k < op->memory.elements; k++) {
        LaneVector *result = exec_vectors(exec, op->results[k]);
        for (int word = 0; word < op->memory.element_bytes / 4; word++, memory += 4) {
            LaneVector loaded;
            gather_words(mask == ALL_LANES ? &result[word] : &loaded, memory, offsets);
            if (mask != ALL_LANES)
                vectors_copy(&result[word], &loaded, 1, mask);
        }
    }
}

// The commonest store, when nothing observes it: each lane writes one 32-bit word.
static inline void scatter_words(uint8_t *memory, const LaneVector *offsets, const LaneVector *from,
                                 LaneMask mask) {
    FOR_EACH_LANE(lane, mask)
        memcpy(memory + offsets->lane[lane], &from->lane[lane], 4);
}

static inline bool stores_one_word(const MemoryOperand *memory) {
    return memory->kind == ACCESS_STORE && memory->order == ORDER_PLAIN && memory->elements == 1 &&
           memory->element_bytes == 4;
}

VECTORISED static const Op *access_whole_warp(Execution *exec, const Op *op, LaneMask mask) {
    const LaneVector *base = exec_vectors(exec, op->memory.base);
    bool is_wide = op->memory.base.bits == 64;
    int bytes = memory_operand_bytes(&op->memory);
    AddressRange range;
    find_address_range(&range, base, is_wide, mask);
    uint64_t upper = is_wide ? (uint64_t)base[1].lane[first_lane(mask)] << 32 : 0;
    uint64_t lowest = upper + range.lowest + op->memory.offset;
    Space space = space_of(op, lowest);
    if (space == SPACE_SHARED)
        lowest = (uint32_t)lowest;
    uint64_t highest = lowest + (range.highest - range.lowest);
    if (range.is_scattered || ((lowest | range.offset_bits) & (bytes - 1)) != 0 ||
        space == SPACE_PARAMETER)
        return access_each_lane(exec, op, mask);
    uint8_t *memory = translate_range(exec, space, lowest, highest, bytes, op->instruction.index);
    if (memory == NULL)
        return access_each_lane(exec, op, mask);

    LaneBuffers lanes;
    bool is_observed = exec_has_observer(exec, EVENT_ACCESS);
    if (is_observed || !op->memory.loads_whole_vectors) {
        FOR_ALL_LANES(i)
            lanes.addresses[i] = lowest + range.offsets.lane[i];
        describe_access(exec, op, space, &lanes);
        exec->event.access.lowest = lowest;
        exec->event.access.highest = highest;
    }
    if (space == SPACE_LOCAL) {
        uint32_t stack_bytes = exec->warp->stack_bytes;
        FOR_ALL_LANES(i)
            range.offsets.lane[i] += i * stack_bytes;
    }
    if (op->memory.loads_whole_vectors) {
        if (is_observed)
            exec_emit(exec, EVENT_ACCESS, mask);
        load_vectors(exec, op, mask, memory, &range.offsets);
        return op + 1;
    }
    if (!is_observed && stores_one_word(&op->memory)) {
        scatter_words(memory, &range.offsets, exec_vectors(exec, op->sources[0]), mask);
        exec->changes += space != SPACE_LOCAL;
        return op + 1;
    }
    FOR_ALL_LANES(i)
        lanes.memory[i] = memory + range.offsets.lane[i];
    if (op->memory.kind == ACCESS_STORE)
        gather_stored(exec, op, &lanes);
    perform_access(exec, op, mask, &lanes);
    return op + 1;
}

const Op *load_store_execute(Execution *exec, const Op *op, LaneMask mask) {
    return mask == 0 ? op + 1 : access_whole_warp(exec, op, mask);
}
