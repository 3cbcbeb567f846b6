#include "common/sim/checks/order/sync_flags.h"

#include <stdlib.h>

#include "common/base/memory.h"

// Returns the slot that has the key, or the empty slot where it should be added.
static SyncFlag *slot_for(const SyncFlagTable *flags, uint64_t key) {
    size_t at = (key * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    for (;; at++) {
        SyncFlag *flag = &flags->slots[at & (flags->slot_count - 1)];
        if (flag->key == key || flag->key == 0)
            return flag;
    }
}

SyncFlag *sync_flags_find(const SyncFlagTable *flags, uint64_t key) {
    if (flags->count == 0)
        return NULL;
    SyncFlag *flag = slot_for(flags, key);
    return flag->key == key ? flag : NULL;
}

static void grow(SyncFlagTable *flags) {
    SyncFlagTable old = *flags;
    flags->slot_count = old.slot_count > 0 ? 2 * old.slot_count : 16;
    flags->slots = memory_new(flags->slot_count, sizeof(SyncFlag));
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].key != 0)
            *slot_for(flags, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

SyncFlag *sync_flags_add(SyncFlagTable *flags, uint64_t key) {
    if (2 * flags->count >= flags->slot_count)
        grow(flags);
    SyncFlag *flag = slot_for(flags, key);
    flags->count += flag->key == 0;
    flag->key = key;
    return flag;
}

void sync_flags_clear(SyncFlagTable *flags) {
    for (size_t i = 0; i < flags->slot_count; i++) {
        vector_clock_release(&flags->slots[i].for_all);
        vector_clock_release(&flags->slots[i].for_block);
    }
    free(flags->slots);
    *flags = (SyncFlagTable){0};
}
