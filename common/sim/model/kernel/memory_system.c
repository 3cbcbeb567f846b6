#include "common/sim/model/kernel/memory_system.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/sim/exec/code/lane_vector.h"
#include "common/sim/model/hardware/min_max.h"

enum { CONSTANT_LINE_BYTES = 64, CONSTANT_CACHE_BYTES = 2048, WIDE_BYTES = 16 };

Traffic traffic_new(const DeviceProfile *profile, Ledger *ledger) {
    return (Traffic){.profile = profile,
                     .ledger = ledger,
                     .l1 = cache_new(profile->l1_bytes / LINE_BYTES),
                     .l2 = cache_new(profile->l2_bytes / LINE_BYTES),
                     .constant = cache_new(CONSTANT_CACHE_BYTES / CONSTANT_LINE_BYTES)};
}

void traffic_free(Traffic *traffic) {
    cache_free(&traffic->l1);
    cache_free(&traffic->l2);
    cache_free(&traffic->constant);
    remote_free(&traffic->remote);
}

void traffic_empty_caches(Traffic *traffic) {
    traffic->l2_owner++;
}

void traffic_begin_launch(Traffic *traffic) {
    // A scaled device stands for data far larger than L2, none of which the next launch finds
    // there.
    if (traffic->profile->scaled)
        traffic_empty_caches(traffic);
    traffic->launch_number++;
    traffic->load = (SharedLoad){0};
}

double traffic_cycles(const Traffic *traffic) {
    const SharedLoad *load = &traffic->load;
    double most = larger(larger(load->l2, load->dram), load->link);
    for (int unit = 0; unit < ATOMIC_UNITS; unit++)
        most = larger(most, load->atomic[unit]);
    return most;
}

// Each multiprocessor has caches of its own, and they start every launch empty.
static uint32_t private_owner(const Traffic *traffic, int multiprocessor) {
    return traffic->launch_number * traffic->profile->multiprocessors + multiprocessor;
}

static int sector_count(unsigned bits) {
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return counts[bits];
}

static void keep_sample(Sample *sample, int waste, const Event *event) {
    if (sample->mask != 0 && waste <= sample->waste)
        return;
    *sample = (Sample){.waste = waste, .bytes = event->access.bytes, .mask = event->mask};
    FOR_EACH_LANE(lane, event->mask) {
        uint64_t address = event->access.address[lane];
        sample->address[lane] =
            event->access.space == SPACE_SHARED ? address_offset(address) : address;
    }
}

static float merged_passes(const Shape *shape, LaneMask mask) {
    uint64_t start[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++)
        start[lane] = shape->offset[lane] & -WIDE_BYTES;
    FOR_EACH_LANE(lane, mask) {
        if ((shape->offset[lane] - shape->offset[__builtin_ctz(mask)]) % WIDE_BYTES != 0)
            return shape->banks.passes;
    }
    return footprint_banks(start, mask, WIDE_BYTES).passes / 4.0f;
}

VECTORISED static bool has_offsets(const Shape *shape, const uint64_t *address, uint64_t base) {
    uint64_t difference = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < WARP_LANES; lane++)
        difference |= (address[lane] - base) ^ shape->offset[lane];
    return difference == 0;
}

// Offsets count from `base`, which the caller chooses so that moving by it changes no count.
static const Shape *shape_of(Site *site, const Event *event, uint64_t base) {
    const WarpAccess *access = &event->access;
    if (site->shape == NULL)
        site->shape = memory_new(1, sizeof(Shape));
    Shape *shape = site->shape;
    if (shape->space == access->space && shape->mask == event->mask &&
        has_offsets(shape, access->address, base))
        return shape;
    shape->space = access->space;
    shape->mask = event->mask;
    for (int lane = 0; lane < WARP_LANES; lane++)
        shape->offset[lane] = access->address[lane] - base;
    if (access->space == SPACE_GLOBAL) {
        footprint_sectors(shape->offset, event->mask, access->bytes, &shape->sectors);
    } else {
        shape->banks = footprint_banks(shape->offset, event->mask, access->bytes);
        shape->passes =
            site->joins_neighbours ? merged_passes(shape, event->mask) : shape->banks.passes;
    }
    return shape;
}

static void count_global(Traffic *traffic, Site *site, const Event *event, const Sectors *sectors) {
    const WarpAccess *access = &event->access;
    int array = ledger_find_array(traffic->ledger, access->lowest);
    if (site->array_account->array != array)
        site->array_account = ledger_account(traffic->ledger, site->location, array);
    uint64_t *counts = site->array_account->counts + access->kind;
    int lanes = lane_count(event->mask), excess = sectors->sectors - sectors->least_sectors;
    counts[GLOBAL_LOADS] += lanes;
    if (access->kind == ACCESS_ATOMIC)
        return;
    counts[GLOBAL_LOAD_REQUESTS]++;
    counts[GLOBAL_LOAD_BYTES] += lanes * access->bytes;
    counts[GLOBAL_LOAD_SECTORS] += sectors->sectors;
    counts[GLOBAL_LOAD_LEAST_SECTORS] += sectors->least_sectors;
    counts[GLOBAL_LOAD_EXCESS_SECTORS] += excess;
    counts[WIDE_LOAD_BYTES] += access->bytes >= WIDE_BYTES ? lanes * access->bytes : 0;
    keep_sample(&site->array_account->global, excess, event);
}

// Returns whether the sectors had to come over the link, and so are none of L2's business.
static bool crosses_link(Traffic *traffic, uint64_t line, unsigned sectors) {
    const DeviceProfile *profile = traffic->profile;
    if (traffic->remote.count == 0 || profile->integrated)
        return false;
    Reach reach = remote_touch(&traffic->remote, line * LINE_BYTES);
    if (reach == REACH_BY_FAULT)
        traffic->load.faulted_bytes += REMOTE_PAGE_BYTES;
    if (reach == REACH_OVER_LINK)
        traffic->load.link += sector_count(sectors) * SECTOR_BYTES / profile->pinned.to_device *
                              profile->clock_khz * 1e3;
    return reach == REACH_OVER_LINK;
}

// Returns the sectors that had to be fetched from DRAM. A changed sector is charged for its way
// back when it first changes, which comes to the same as charging it when it leaves.
static unsigned visit_l2(Traffic *traffic, AccessKind kind, uint64_t line, unsigned sectors) {
    const Costs *cost = &traffic->profile->cost;
    CacheLine *cached = cache_touch(&traffic->l2, traffic->l2_owner, line);
    unsigned fetched = kind == ACCESS_STORE ? 0 : sectors & ~cached->present;
    unsigned dirtied = kind == ACCESS_LOAD ? 0 : sectors & ~cached->dirty;
    cached->present |= sectors;
    cached->dirty |= dirtied;
    traffic->load.l2 += larger(cost->l2_line, sector_count(sectors) * cost->l2_sector);
    traffic->load.dram += (sector_count(fetched) + sector_count(dirtied)) * cost->dram_sector;
    return fetched;
}

static bool uses_l1(const WarpAccess *access) {
    return access->kind == ACCESS_LOAD && !access->skips_l1 && access->order == ORDER_PLAIN;
}

// Lanes that update the same address take turns, while different words of a sector go together.
// ptxas sums integers within the warp first when all its lanes add to one address.
static void queue_atomics(Traffic *traffic, const Site *site, const Event *event) {
    const WarpAccess *access = &event->access;
    LaneMask left = event->mask;
    if (site->adds_integers && access->lowest == access->highest)
        left &= -left;
    while (left != 0) {
        uint64_t sector = access->address[__builtin_ctz(left)] / SECTOR_BYTES;
        LaneMask together = 0;
        FOR_EACH_LANE(lane, left) {
            together |= (LaneMask)(access->address[lane] / SECTOR_BYTES == sector) << lane;
        }
        left &= ~together;
        traffic->load.atomic[sector * SECTOR_BYTES / ATOMIC_UNIT_BYTES % ATOMIC_UNITS] +=
            footprint_busiest_bank(access->address, together) * traffic->profile->cost.atomic;
    }
}

static Service serve_global(Traffic *traffic, Site *site, const Event *event, int multiprocessor) {
    const WarpAccess *access = &event->access;
    const Latencies *latency = &traffic->profile->latency;
    uint64_t first_line = access->lowest / LINE_BYTES;
    const Sectors *sectors = &shape_of(site, event, first_line * LINE_BYTES)->sectors;
    count_global(traffic, site, event, sectors);
    int past_l1 = 0, past_l2 = 0;
    bool is_remote = false;
    for (int i = 0; i < sectors->line_count; i++) {
        uint64_t line = first_line + sectors->line[i];
        unsigned wanted = sectors->sector_bits[i];
        if (uses_l1(access)) {
            CacheLine *l1 = cache_touch(&traffic->l1, private_owner(traffic, multiprocessor), line);
            wanted &= ~l1->present;
            l1->present |= wanted;
        }
        if (wanted == 0)
            continue;
        past_l1 += sector_count(wanted);
        bool crosses = crosses_link(traffic, line, wanted);
        past_l2 += sector_count(crosses ? wanted : visit_l2(traffic, access->kind, line, wanted));
        is_remote |= crosses;
    }
    if (access->kind == ACCESS_ATOMIC)
        queue_atomics(traffic, site, event);
    if (access->kind == ACCESS_LOAD) {
        site->account->counts[L1_SECTORS] += sectors->sectors - past_l1;
        site->account->counts[L2_SECTORS] += past_l1 - past_l2;
        site->account->counts[DRAM_SECTORS] += past_l2;
    }
    // L1 looks up one line a pass, and exchanges two sectors a pass with L2.
    float passes = larger(larger(sectors->line_count, access->bytes / 8.0), past_l1 / 2.0);
    if (past_l2 > 0)
        return (Service){is_remote ? latency->link : latency->dram, passes, TIMED_DRAM_LOADS};
    if (past_l1 > 0)
        return (Service){latency->l2, passes, TIMED_L2_LOADS};
    return (Service){latency->l1, passes, TIMED_L1_LOADS};
}

// Hardware counts the lanes that add one to the same word, and adds floats by trying until it wins.
static float shared_atomic_passes(const Site *site, const Event *event, const Costs *cost) {
    enum { RETRY_PASSES = 4 };
    const WarpAccess *access = &event->access;
    int turns = site->adds_one ? footprint_banks(access->address, event->mask, BANK_BYTES).passes
                               : footprint_busiest_bank(access->address, event->mask);
    return turns * (site->adds_floats ? RETRY_PASSES : 1) * cost->shared_atomic / cost->wavefront;
}

static Service serve_shared(Traffic *traffic, Site *site, const Event *event) {
    const WarpAccess *access = &event->access;
    Service service = {traffic->profile->latency.shared, 0, TIMED_SHARED_LOADS};
    uint64_t *counts = site->account->counts;
    int lanes = lane_count(event->mask);
    counts[SHARED_LOADS + access->kind] += lanes;
    if (access->kind == ACCESS_ATOMIC) {
        service.passes = shared_atomic_passes(site, event, &traffic->profile->cost);
        return service;
    }
    const Shape *shape = shape_of(site, event, access->lowest & -BANK_BYTES);
    counts[SHARED_LOAD_REQUESTS + access->kind]++;
    counts[SHARED_LOAD_BYTES + access->kind] += lanes * access->bytes;
    if (access->kind == ACCESS_LOAD && access->bytes >= WIDE_BYTES)
        counts[WIDE_SHARED_LOAD_BYTES] += lanes * access->bytes;
    counts[SHARED_BANK_CONFLICTS] += shape->banks.conflicts;
    keep_sample(&site->account->shared, shape->banks.conflicts, event);
    service.passes = shape->passes;
    return service;
}

static int different_addresses(const Event *event) {
    const WarpAccess *access = &event->access;
    return access->lowest == access->highest
               ? 1
               : footprint_different_addresses(access->address, event->mask);
}

static Service serve_constant(Traffic *traffic, Site *site, const Event *event,
                              int multiprocessor) {
    const Latencies *latency = &traffic->profile->latency;
    int turns = different_addresses(event);
    site->account->counts[CONSTANT_LOADS] += lane_count(event->mask);
    site->account->counts[CONSTANT_CONFLICTS] += turns - 1;
    if (site->has_fixed_address)
        return (Service){0, 0, TIMED_CONSTANT_LOADS};
    CacheLine *cached = cache_touch(&traffic->constant, private_owner(traffic, multiprocessor),
                                    event->access.lowest / CONSTANT_LINE_BYTES);
    int cycles = cached->present ? latency->constant : latency->constant_miss;
    cached->present = 1;
    return (Service){cycles, 2 * (turns - 1), TIMED_CONSTANT_LOADS};
}

// Stacks are interleaved word by word, so lanes share a line exactly when they use the same offset.
static Service serve_local(Traffic *traffic, Site *site, const Event *event) {
    const WarpAccess *access = &event->access;
    site->account->counts[access->kind == ACCESS_LOAD ? LOCAL_LOADS : LOCAL_STORES] +=
        lane_count(event->mask);
    int words = (access->bytes + BANK_BYTES - 1) / BANK_BYTES;
    return (Service){traffic->profile->latency.l1, different_addresses(event) * words,
                     TIMED_LOCAL_LOADS};
}

Service traffic_serve(Traffic *traffic, Site *site, const Event *event, int multiprocessor) {
    switch (event->access.space) {
    case SPACE_SHARED:
        return serve_shared(traffic, site, event);
    case SPACE_CONSTANT:
        return serve_constant(traffic, site, event, multiprocessor);
    case SPACE_LOCAL:
        return serve_local(traffic, site, event);
    default:
        return serve_global(traffic, site, event, multiprocessor);
    }
}
