// Runs loads, stores and atomics. Nearly always the whole warp stays inside one variable or one
// allocation, and one test of its lowest and highest address is enough. Otherwise each lane is
// looked up alone.
#include "common/sim/exec/instructions/load_store.h"

#include "common/sim/exec/code/address.h"
#include "common/sim/exec/instructions/atomic.h"
#include "common/sim/exec/state/address_translation.h"

// What the lanes' addresses have in common. Idle lanes borrow the first active lane's address.
typedef struct {
    Row offsets; // From the lowest.
    uint32_t lowest, highest;
    uint32_t offset_bits; // All the offsets, or-ed together.
    bool is_scattered;    // The upper halves of the addresses differ.
} Spread;

typedef struct {
    _Alignas(64) uint64_t addresses[WARP_LANES];
    uint8_t stored[WARP_LANES][ACCESS_MAX_BYTES];
    uint8_t *memory[WARP_LANES];
    uint8_t nowhere[ACCESS_MAX_BYTES]; // For strays that hardware would let pass.
} Lanes;

static inline uint32_t choose(LaneMask mask, int lane, uint32_t chosen, uint32_t otherwise) {
    uint32_t all = -(uint32_t)((mask & LANE_BITS.lane[lane]) != 0);
    return (chosen & all) | (otherwise & ~all);
}

static inline __attribute__((always_inline)) void measure(Spread *spread, const Row *base,
                                                          bool is_wide, LaneMask mask) {
    int first = first_lane(mask);
    uint32_t lowest = UINT32_MAX, highest = 0, bits = 0, differences = 0;
    const Row *low = base;
    if (mask != ALL_LANES) {
        uint32_t borrowed = base->lane[first];
        FOR_ALL_LANES(i)
            spread->offsets.lane[i] = choose(mask, i, base->lane[i], borrowed);
        low = &spread->offsets;
    }
    FOR_ALL_LANES(i) {
        lowest = low->lane[i] < lowest ? low->lane[i] : lowest;
        highest = low->lane[i] > highest ? low->lane[i] : highest;
    }
    FOR_ALL_LANES(i)
        bits |= spread->offsets.lane[i] = low->lane[i] - lowest;
    if (is_wide) {
        uint32_t high = base[1].lane[first];
        FOR_ALL_LANES(i)
            differences |= choose(mask, i, base[1].lane[i] ^ high, 0);
    }
    spread->lowest = lowest;
    spread->highest = highest;
    spread->offset_bits = bits;
    spread->is_scattered = differences != 0;
}

static inline void describe(Run *run, const Op *op, Space space, const Lanes *lanes) {
    const Reference *memory = &op->memory;
    run->event.access = (WarpAccess){.kind = memory->kind,
                                     .space = space,
                                     .order = memory->order,
                                     .scope = memory->scope,
                                     .bytes = reference_bytes(&op->memory),
                                     .is_read_only = memory->is_read_only,
                                     .skips_l1 = memory->skips_l1,
                                     .address = lanes->addresses,
                                     .stored = lanes->stored,
                                     .before = lanes->memory,
                                     .returns_value = memory->returns_value,
                                     .is_exchange = memory->is_exchange};
}

static void announce(Run *run, LaneMask mask) {
    if (run->event.access.space != SPACE_PARAMETER)
        run_announce(run, EVENT_ACCESS, mask);
}

// Lets branch.c see that a loop keeps reading the same thing at the same place.
static void note_poll(Run *run, const uint8_t *memory, int bytes) {
    uint64_t digest = (uintptr_t)memory * 31 + read_value(memory, bytes);
    run->warp->poll = (run->warp->poll + digest) * UINT64_C(0x9e3779b97f4a7c15) | 1;
}

static void gather_stored(const Run *run, const Op *op, Lanes *lanes) {
    int bytes = op->memory.element_bytes;
    for (int k = 0; k < op->memory.elements; k++) {
        const Row *rows = run_rows(run, op->sources[k]);
        // A whole word is copied even for less: the next element overwrites the excess.
        for (int word = 0; 4 * word < bytes; word++) {
#pragma GCC unroll 32
            for (int i = 0; i < WARP_LANES; i++)
                memcpy(&lanes->stored[i][k * bytes + 4 * word], &rows[word].lane[i], 4);
        }
    }
}

static void load_lanes(Run *run, const Op *op, LaneMask mask, const Lanes *lanes) {
    int bytes = op->memory.element_bytes;
    for (int k = 0; k < op->memory.elements; k++) {
        FOR_EACH_LANE(lane, mask) {
            uint64_t value = read_value(lanes->memory[lane] + k * bytes, bytes);
            run_write(run, op->results[k], lane, value);
        }
    }
    if (op->memory.order != ORDER_PLAIN)
        note_poll(run, lanes->memory[first_lane(mask)], bytes);
}

static void store_lanes(Run *run, const Op *op, LaneMask mask, const Lanes *lanes) {
    int bytes = reference_bytes(&op->memory);
    FOR_EACH_LANE(lane, mask)
        copy_bytes(lanes->memory[lane], lanes->stored[lane], bytes);
    run->changes += run->event.access.space != SPACE_LOCAL;
}

static void update_lanes(Run *run, const Op *op, LaneMask mask, const Lanes *lanes) {
    WarpAccess *access = &run->event.access;
    bool has_changed = false;
    FOR_EACH_LANE(lane, mask) {
        uint64_t b = run_read(run, op->sources[0], lane), c = run_read(run, op->sources[1], lane);
        uint64_t old = atomic_update(op, access->space, lanes->memory[lane], b, c);
        if (!op->memory.is_blind)
            run_write(run, op->results[0], lane, old);
        has_changed |= atomic_value_at(op, lanes->memory[lane]) != old;
        if (!op->memory.is_compare || old == b)
            access->written |= 1u << lane;
    }
    if (has_changed)
        run->changes++;
    else if (op->memory.returns_value && !op->memory.is_blind)
        note_poll(run, lanes->memory[first_lane(mask)], access->bytes);
}

// Announces the access that run->event describes, and makes it.
static void transfer(Run *run, const Op *op, LaneMask mask, const Lanes *lanes) {
    if (op->memory.kind == ACCESS_ATOMIC)
        update_lanes(run, op, mask, lanes);
    announce(run, mask);
    if (op->memory.kind == ACCESS_LOAD)
        load_lanes(run, op, mask, lanes);
    else if (op->memory.kind == ACCESS_STORE)
        store_lanes(run, op, mask, lanes);
}

static void access_in_space(Run *run, const Op *op, Space space, LaneMask mask, Lanes *lanes) {
    describe(run, op, space, lanes);
    WarpAccess *access = &run->event.access;
    access->lowest = UINT64_MAX;
    FOR_EACH_LANE(lane, mask) {
        uint64_t address = lanes->addresses[lane];
        Location location = locate_lane(run, space, address, access->bytes, lane);
        if (space == SPACE_PARAMETER && access->kind != ACCESS_LOAD)
            location.is_mapped = false;
        lanes->memory[lane] = location.memory != NULL ? location.memory : lanes->nowhere;
        access->outside |= (LaneMask)location.is_outside << lane;
        access->unmapped |= (LaneMask)!location.is_mapped << lane;
        access->misaligned |= (LaneMask)((address & (access->bytes - 1)) != 0) << lane;
        access->lowest = address < access->lowest ? address : access->lowest;
        access->highest = address > access->highest ? address : access->highest;
    }
    if (access->misaligned == 0 && access->unmapped == 0) {
        transfer(run, op, mask, lanes);
        return;
    }
    announce(run, mask);
    LaneMask misaligned = access->misaligned & ~access->unmapped;
    run_stop(run, (Fault){misaligned != 0 ? FAULT_MISALIGNED : FAULT_ILLEGAL_ADDRESS,
                          run_thread(run, misaligned != 0 ? misaligned : access->unmapped),
                          .detail = space == SPACE_PARAMETER ? "a kernel's argument" : NULL});
}

static inline Space space_of(const Op *op, uint64_t address) {
    return op->memory.space == SPACE_GENERIC ? address_space(address) : op->memory.space;
}

static const Op *access_each_lane(Run *run, const Op *op, LaneMask mask) {
    Lanes lanes = {0};
    LaneMask in_space[SPACE_PARAMETER + 1] = {0};
    FOR_EACH_LANE(lane, mask) {
        uint64_t address = run_read(run, op->memory.base, lane) + op->memory.offset;
        Space space = space_of(op, address);
        in_space[space] |= 1u << lane;
        lanes.addresses[lane] = space == SPACE_SHARED ? (uint32_t)address : address;
    }
    if (op->memory.kind == ACCESS_STORE)
        gather_stored(run, op, &lanes);
    for (Space space = SPACE_GLOBAL; space <= SPACE_PARAMETER && !run->has_stopped; space++)
        if (in_space[space] != 0)
            access_in_space(run, op, space, in_space[space], &lanes);
    return run->has_stopped ? NULL : op + 1;
}

static inline __attribute__((always_inline)) void
load_rows(const Run *run, const Op *op, LaneMask mask, const uint8_t *memory, const Row *offsets) {
    for (int k = 0; k < op->memory.elements; k++) {
        Row *result = run_rows(run, op->results[k]);
        for (int word = 0; word < op->memory.element_bytes / 4; word++, memory += 4) {
            Row loaded;
            Row *to = mask == ALL_LANES ? &result[word] : &loaded;
#pragma GCC unroll 32
            for (int i = 0; i < WARP_LANES; i++)
                memcpy(&to->lane[i], memory + offsets->lane[i], 4);
            if (mask != ALL_LANES)
                rows_copy(&result[word], &loaded, 1, mask);
        }
    }
}

VECTORISED static const Op *access_together(Run *run, const Op *op, LaneMask mask) {
    const Row *base = run_rows(run, op->memory.base);
    bool is_wide = op->memory.base.bits == 64;
    int bytes = reference_bytes(&op->memory);
    Spread spread;
    measure(&spread, base, is_wide, mask);
    uint64_t upper = is_wide ? (uint64_t)base[1].lane[first_lane(mask)] << 32 : 0;
    uint64_t lowest = upper + spread.lowest + op->memory.offset;
    Space space = space_of(op, lowest);
    if (space == SPACE_SHARED)
        lowest = (uint32_t)lowest;
    uint64_t highest = lowest + (spread.highest - spread.lowest);
    if (spread.is_scattered || ((lowest | spread.offset_bits) & (bytes - 1)) != 0 ||
        space == SPACE_PARAMETER)
        return access_each_lane(run, op, mask);
    uint8_t *memory = locate_span(run, space, lowest, highest, bytes, op->instruction.index);
    if (memory == NULL)
        return access_each_lane(run, op, mask);

    Lanes lanes;
    bool is_heard = run_is_heard(run, EVENT_ACCESS);
    if (is_heard || !op->memory.moves_whole_rows) {
        FOR_ALL_LANES(i)
            lanes.addresses[i] = lowest + spread.offsets.lane[i];
        describe(run, op, space, &lanes);
        run->event.access.lowest = lowest;
        run->event.access.highest = highest;
    }
    if (space == SPACE_LOCAL) {
        uint32_t stack_bytes = run->warp->stack_bytes;
        FOR_ALL_LANES(i)
            spread.offsets.lane[i] += i * stack_bytes;
    }
    if (op->memory.moves_whole_rows) {
        if (is_heard)
            run_announce(run, EVENT_ACCESS, mask);
        load_rows(run, op, mask, memory, &spread.offsets);
        return op + 1;
    }
    FOR_ALL_LANES(i)
        lanes.memory[i] = memory + spread.offsets.lane[i];
    if (op->memory.kind == ACCESS_STORE)
        gather_stored(run, op, &lanes);
    transfer(run, op, mask, &lanes);
    return op + 1;
}

const Op *access_step(Run *run, const Op *op, LaneMask mask) {
    return mask == 0 ? op + 1 : access_together(run, op, mask);
}
