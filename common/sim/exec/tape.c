// A tape is written on one core and must stay in its cache, so it is kept short. The addresses
// would be most of it, but an instruction's lanes usually lie as they did the last time.
#include "common/sim/exec/tape.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/row.h"

enum { LONGEST_ENTRY_BYTES = 2048 };

// What every event has. What only some kinds have comes after it.
typedef struct {
    const Instruction *instruction;
    const PtxPlace *place;
    LaneMask mask, taken;
    int register_base;
    uint8_t kind, warp;
    uint16_t bytes; // From this entry to the next.
} Entry;

// An access, but for where it is and what it stores.
typedef struct Pattern {
    _Alignas(64) uint64_t offsets[WARP_LANES]; // From the lowest address.
    Access access;
} Pattern;

// What follows the entry of an access. After it come a store's values, and then any new pattern.
typedef struct {
    const Pattern *pattern;
    uint64_t lowest, highest;
} Request;

typedef struct {
    uint8_t stored[WARP_LANES][ACCESS_MAX_BYTES];
    uint8_t *before[WARP_LANES];
} StoredValues;

Tape tape_new(const Kernel *kernel) {
    return (Tape){.bytes = memory_resize(NULL, TAPE_BYTES + LONGEST_ENTRY_BYTES, 1),
                  .patterns = memory_new(kernel->instruction_count, sizeof(Pattern *)),
                  .instruction_count = kernel->instruction_count};
}

void tape_free(Tape *tape) {
    free(tape->patterns);
    free(tape->bytes);
}

void tape_clear(Tape *tape) {
    tape->used = 0;
    memset(tape->patterns, 0, tape->instruction_count * sizeof(Pattern *));
}

static inline void *reserve(Tape *tape, size_t bytes) {
    void *room = tape->bytes + tape->used;
    tape->used += (bytes + _Alignof(Entry) - 1) & -_Alignof(Entry);
    return room;
}

static inline void append(Tape *tape, const void *from, size_t bytes) {
    memcpy(reserve(tape, bytes), from, bytes);
}

// The instruction itself decides the fields that are not compared.
static inline bool fits(const Pattern *pattern, const Access *access) {
    const Access *known = &pattern->access;
    uint64_t difference = 0;
#pragma GCC unroll 8
    FOR_ALL_LANES(i)
        difference |= (access->address[i] - access->lowest) ^ pattern->offsets[i];
    return difference == 0 && known->space == access->space && known->outside == access->outside &&
           known->written == access->written;
}

VECTORISED static void append_access(Tape *tape, const Event *event) {
    const Access *access = &event->access;
    Request *request = reserve(tape, sizeof *request);
    if (access->kind == ACCESS_STORE) {
        StoredValues *values = reserve(tape, sizeof *values);
        memcpy(values->stored, access->stored, sizeof values->stored);
        memcpy(values->before, access->before, sizeof values->before);
    }
    const Pattern **last = &tape->patterns[event->instruction->index];
    if (*last == NULL || !fits(*last, access)) {
        reserve(tape, -(uintptr_t)(tape->bytes + tape->used) % _Alignof(Pattern));
        Pattern *pattern = reserve(tape, sizeof *pattern);
        pattern->access = *access;
        FOR_ALL_LANES(i)
            pattern->offsets[i] = access->address[i] - access->lowest;
        *last = pattern;
    }
    *request = (Request){*last, access->lowest, access->highest};
}

bool tape_record(Tape *tape, EventKind kind, const Event *event) {
    size_t start = tape->used;
    if (start >= TAPE_BYTES)
        return false;
    Entry *entry = reserve(tape, sizeof *entry);
    *entry = (Entry){event->instruction,   event->place, event->mask, event->taken,
                     event->register_base, kind,         event->warp, sizeof *entry};
    if (kind == EVENT_INSTRUCTION)
        return true;
    if (kind == EVENT_ACCESS)
        append_access(tape, event);
    else if (kind == EVENT_BLOCK_START)
        append(tape, event->block, sizeof *event->block);
    else if (kind == EVENT_BARRIER)
        append(tape, event->arrived, BLOCK_MAX_WARPS * sizeof *event->arrived);
    else if (kind == EVENT_FENCE)
        append(tape, &event->scope, sizeof event->scope);
    else if (kind == EVENT_FRAME)
        append(tape, &event->frame, sizeof event->frame);
    entry->bytes = tape->used - start;
    return true;
}

static inline void unpack_access(const Request *request, Access *access, uint64_t *addresses) {
    const Pattern *pattern = request->pattern;
    uint64_t lowest = request->lowest;
#pragma GCC unroll 8
    FOR_ALL_LANES(i)
        addresses[i] = lowest + pattern->offsets[i];
    *access = pattern->access;
    access->address = addresses;
    access->lowest = request->lowest;
    access->highest = request->highest;
    const StoredValues *values = (const StoredValues *)(request + 1);
    access->stored = values->stored;
    access->before = values->before;
}

static inline void unpack(const Entry *entry, Event *event, uint64_t *addresses) {
    const void *rest = entry + 1;
    event->instruction = entry->instruction;
    event->place = entry->place;
    event->mask = entry->mask;
    event->taken = entry->taken;
    event->register_base = entry->register_base;
    event->warp = entry->warp;
    if (entry->kind == EVENT_ACCESS)
        unpack_access(rest, &event->access, addresses);
    else if (entry->kind == EVENT_BARRIER)
        event->arrived = rest;
    else if (entry->kind == EVENT_FENCE)
        event->scope = *(const Scope *)rest;
    else if (entry->kind == EVENT_FRAME)
        event->frame = *(const Extent *)rest;
}

VECTORISED void tape_play(const Tape *tape, const Launch *launch, const Observer *observer) {
    _Alignas(64) uint64_t addresses[WARP_LANES];
    Event event = {.launch = launch};
    for (const uint8_t *at = tape->bytes, *end = at + tape->used; at < end;) {
        const Entry *entry = (const Entry *)at;
        __builtin_prefetch(at + LONGEST_ENTRY_BYTES / 2);
        at += entry->bytes;
        if (entry->kind == EVENT_BLOCK_START)
            event.block = (const BlockInfo *)(entry + 1);
        if (observer->on[entry->kind] != NULL) {
            unpack(entry, &event, addresses);
            observer->on[entry->kind](observer->context, &event);
        }
    }
}
