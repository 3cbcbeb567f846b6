#include "common/sim/exec/code/lane_vector.h"

#include <stdio.h>
#include <stdlib.h>

#define FOUR_BITS(from) 1u << (from), 2u << (from), 4u << (from), 8u << (from)

const Row LANE_BITS = {{FOUR_BITS(0), FOUR_BITS(4), FOUR_BITS(8), FOUR_BITS(12), FOUR_BITS(16),
                        FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)}};

Row *rows_resize(Row *old, size_t kept, size_t count) {
    Row *rows = aligned_alloc(_Alignof(Row), (count + 1) * sizeof(Row));
    if (rows == NULL) {
        fputs("The simulator has no memory left for a kernel's registers.\n", stderr);
        abort();
    }
    if (kept > 0)
        memcpy(rows, old, kept * sizeof(Row));
    memset(rows + kept, 0, (count - kept) * sizeof(Row));
    free(old);
    return rows;
}

VECTORISED static LaneMask truth(const Row *row) {
    LaneMask mask = 0;
    FOR_ALL_LANES(i)
        mask |= LANE_BITS.lane[i] & -(uint32_t)(row->lane[i] != 0);
    return mask;
}

LaneMask row_truth(const Row *row) {
    return truth(row);
}

VECTORISED static void blend(Row *to, const Row *from, LaneMask mask) {
    FOR_ALL_LANES(i) {
        uint32_t chosen = -(uint32_t)((mask & LANE_BITS.lane[i]) != 0);
        to->lane[i] = (from->lane[i] & chosen) | (to->lane[i] & ~chosen);
    }
}

void rows_copy(Row *to, const Row *from, int count, LaneMask mask) {
    for (int i = 0; i < count; i++)
        blend(&to[i], &from[i], mask);
}
