#include "common/sim/exec/draft.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/atomic.h"

// Room is only reserved: it costs real memory where it is used.
enum { MOST_DEEDS = 1 << 15, MOST_DEED_BYTES = WARP_LANES * ACCESS_MAX_BYTES };

Draft draft_new(void) {
    return (Draft){.deeds = memory_resize(NULL, MOST_DEEDS, sizeof(Deed)),
                   .copies = memory_resize(NULL, MOST_DEEDS, MOST_DEED_BYTES)};
}

void draft_free(Draft *draft) {
    free(draft->deeds);
    free(draft->copies);
}

void draft_clear(Draft *draft) {
    draft->deed_count = draft->copied_bytes = 0;
}

static void gather(uint8_t *to, const Deed *deed) {
    size_t bytes = reference_bytes(&deed->op->memory);
    if (bytes == sizeof(float)) { // The usual size gets a loop with no tests in it.
        FOR_ALL_LANES(i)
            memcpy(to + i * sizeof(float), deed->memory + deed->offsets[i], sizeof(float));
    } else {
        FOR_ALL_LANES(i)
            copy_bytes(to + i * bytes, deed->memory + deed->offsets[i], (int)bytes);
    }
}

static bool can_wait(const Reference *memory) {
    return memory->kind == ACCESS_ATOMIC ? memory->is_blind && memory->order == ORDER_RELAXED
                                         : memory->order == ORDER_PLAIN;
}

// Another core may be making its stores while we copy. Whatever we get, draft_commit judges it.
uint8_t *draft_add(Draft *draft, const Op *op, LaneMask mask, uint8_t *memory, const Row *offsets) {
    if (draft->deed_count == MOST_DEEDS || !can_wait(&op->memory))
        return NULL;
    Deed *deed = &draft->deeds[draft->deed_count++];
    memcpy(deed->offsets, offsets->lane, sizeof deed->offsets);
    deed->memory = memory;
    deed->copies = draft->copies + draft->copied_bytes;
    deed->op = op;
    deed->mask = mask;
    draft->copied_bytes += (size_t)WARP_LANES * reference_bytes(&op->memory);
    if (op->memory.kind == ACCESS_LOAD)
        gather(deed->copies, deed);
    return deed->copies;
}

static bool still_holds(const Deed *load) {
    uint8_t now[MOST_DEED_BYTES];
    gather(now, load);
    return memcmp(now, load->copies, (size_t)WARP_LANES * reference_bytes(&load->op->memory)) == 0;
}

static void make_change(const Deed *deed) {
    const Op *op = deed->op;
    int bytes = reference_bytes(&op->memory);
    FOR_EACH_LANE(lane, deed->mask) {
        uint8_t *memory = deed->memory + deed->offsets[lane], old[ACCESS_MAX_BYTES];
        uint8_t *copy = deed->copies + (size_t)lane * bytes;
        copy_bytes(old, memory, bytes);
        if (op->memory.kind == ACCESS_STORE)
            copy_bytes(memory, copy, bytes);
        else
            atomic_update(op, SPACE_GLOBAL, memory, atomic_value_at(op, copy), 0);
        copy_bytes(copy, old, bytes);
    }
}

// Backwards, since several changes may have gone to one place.
static void undo(const Draft *draft, size_t count) {
    while (count > 0) {
        const Deed *deed = &draft->deeds[--count];
        int bytes = reference_bytes(&deed->op->memory);
        for (int lane = WARP_LANES - 1; lane >= 0 && deed->op->memory.kind != ACCESS_LOAD; lane--)
            if (deed->mask >> lane & 1)
                copy_bytes(deed->memory + deed->offsets[lane], deed->copies + (size_t)lane * bytes,
                           bytes);
    }
}

bool draft_commit(Draft *draft) {
    for (size_t i = 0; i < draft->deed_count; i++) {
        const Deed *deed = &draft->deeds[i];
        if (deed->op->memory.kind != ACCESS_LOAD) {
            make_change(deed);
        } else if (!still_holds(deed)) {
            undo(draft, i);
            return false;
        }
    }
    return true;
}
