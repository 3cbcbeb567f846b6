#include "common/sim/model/hardware/footprint.h"

// Returns the index of `value` in the list, and adds it if it is new. Neighbouring lanes often have
// the same value, so the search starts at the end.
static int find_or_add(uint64_t *list, int *count, uint64_t value) {
    for (int i = *count - 1; i >= 0; i--)
        if (list[i] == value)
            return i;
    list[*count] = value;
    return (*count)++;
}

void footprint_sectors(const uint64_t *address, LaneMask mask, int bytes, SectorSet *sectors) {
    uint32_t used[WARP_LANES][LINE_BYTES / SECTOR_BYTES] = {0}; // A bit for each byte.
    *sectors = (SectorSet){0};
    FOR_EACH_LANE(lane, mask) {
        int line = find_or_add(sectors->line, &sectors->line_count, address[lane] / LINE_BYTES);
        int sector = address[lane] % LINE_BYTES / SECTOR_BYTES;
        uint32_t first_byte = 1u << address[lane] % SECTOR_BYTES;
        sectors->sectors += used[line][sector] == 0;
        sectors->distinct_bytes += used[line][sector] & first_byte ? 0 : bytes;
        used[line][sector] |= first_byte;
        sectors->sector_bits[line] |= 1 << sector;
    }
    sectors->least_sectors = (sectors->distinct_bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

// A wide access covers an aligned group of banks, so it is enough to count its first word.
static int passes_for(const uint64_t *address, LaneMask mask) {
    uint64_t words[BANK_COUNT][WARP_LANES];
    int counts[BANK_COUNT] = {0}, most = 0;
    FOR_EACH_LANE(lane, mask) {
        uint64_t word = address_offset(address[lane]) / BANK_BYTES;
        int bank = word % BANK_COUNT;
        find_or_add(words[bank], &counts[bank], word);
        most = counts[bank] > most ? counts[bank] : most;
    }
    return most;
}

static bool partners_agree(const uint64_t *address, LaneMask mask, int distance) {
    FOR_EACH_LANE(lane, mask) {
        LaneMask partner = lane ^ distance;
        if ((mask >> partner & 1) && address[lane] != address[partner])
            return false;
    }
    return true;
}

BankPasses footprint_banks(const uint64_t *address, LaneMask mask, int bytes) {
    // One pass moves 128 bytes, so a wide access is split into half or quarter warps. A group is
    // twice as large if pairs of lanes use the same address.
    int group = WARP_LANES;
    if (bytes > BANK_BYTES) {
        bool paired = partners_agree(address, mask, 1) || partners_agree(address, mask, 2);
        group = LINE_BYTES / bytes * (paired ? 2 : 1);
    }
    BankPasses banks = {0};
    for (int first = 0; first < WARP_LANES; first += group) {
        int passes = passes_for(address, mask & UINT32_MAX >> (WARP_LANES - group) << first);
        banks.passes += passes;
        banks.conflicts += passes > 0 ? passes - 1 : 0;
    }
    return banks;
}

int footprint_busiest_bank(const uint64_t *address, LaneMask mask) {
    int counts[BANK_COUNT] = {0}, most = 0;
    FOR_EACH_LANE(lane, mask) {
        int count = ++counts[address[lane] / BANK_BYTES % BANK_COUNT];
        most = count > most ? count : most;
    }
    return most;
}

int footprint_different_addresses(const uint64_t *address, LaneMask mask) {
    uint64_t seen[WARP_LANES];
    int count = 0;
    FOR_EACH_LANE(lane, mask) {
        find_or_add(seen, &count, address[lane]);
    }
    return count;
}
