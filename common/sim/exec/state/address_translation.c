#include "common/sim/exec/state/address_translation.h"

#include "common/base/memory.h"
#include "common/sim/exec/code/address.h"
#include "common/sim/exec/code/variable_extent.h"

// Hardware gives a block more shared memory, and a thread more stack, than it asked for, so a
// small overrun goes unnoticed. We allow this much on either side. It reads as zero.
enum { SLACK_BYTES = 1024 };

// The list of mappings is searched from end to end, so it must stay short.
enum { MAX_REGIONS = 128 };

static inline bool span_fits(uint64_t start, uint64_t size, uint64_t lowest, uint64_t highest,
                             uint64_t bytes) {
    return lowest - start < size && highest - start < size && bytes <= size - (highest - start);
}

static bool region_holds(const Region *region, uint64_t address) {
    return address - region->mapping.address < region->mapping.bytes;
}

static Region *find_region(Run *run, uint64_t address, int hint) {
    int *recent = &run->recent_regions[(unsigned)hint % RECENT_REGIONS];
    if (*recent < run->region_count && region_holds(&run->regions[*recent], address))
        return &run->regions[*recent];
    for (*recent = 0; *recent < run->region_count; ++*recent)
        if (region_holds(&run->regions[*recent], address))
            return &run->regions[*recent];
    Region region = {.lowest = UINT64_MAX};
    if (!run->launch->find_mapping(run->launch->mapping_context, address, &region.mapping))
        return NULL;
    if (run->region_count == MAX_REGIONS) {
        // We may have forgotten it before, so touching it is no sign of progress.
        *recent = run->regions_replaced++ % MAX_REGIONS;
        run->regions[*recent] = (Region){region.mapping, .lowest = 0, .highest = UINT64_MAX};
        return &run->regions[*recent];
    }
    run->regions = memory_grow(run->regions, run->region_count, sizeof(Region));
    run->regions[run->region_count] = region;
    return &run->regions[run->region_count++];
}

static uint8_t *locate_global(Run *run, uint64_t lowest, uint64_t highest, int bytes, int hint) {
    Region *region = find_region(run, lowest, hint);
    if (region == NULL ||
        !span_fits(region->mapping.address, region->mapping.bytes, lowest, highest, bytes))
        return NULL;
    if (lowest < region->lowest || highest > region->highest) {
        region_widen(region, lowest, highest);
        run_note_progress(run);
    }
    return region->mapping.memory + (lowest - region->mapping.address);
}

uint8_t *locate_span(Run *run, Space space, uint64_t lowest, uint64_t highest, int bytes,
                     int hint) {
    if (space == SPACE_GLOBAL || space == SPACE_CONSTANT)
        return locate_global(run, lowest, highest, bytes, hint);
    if (space == SPACE_PARAMETER)
        return span_fits(WINDOW_ARGUMENT, run->code->argument_bytes, lowest, highest, bytes)
                   ? (uint8_t *)run->launch->arguments + (lowest - WINDOW_ARGUMENT)
                   : NULL;
    Extent extent;
    if (!find_extent(run->launch, space, lowest, &extent) ||
        !span_fits(extent.address, extent.bytes, lowest, highest, bytes))
        return NULL;
    if (space == SPACE_SHARED)
        return run->block->shared + address_offset(lowest);
    // The address may be of a frame that only another warp has had.
    bool has_frame = address_offset(extent.address) + extent.bytes <= run->warp->stack_bytes;
    return has_frame ? run->warp->stack + address_offset(lowest) : NULL;
}

// An address that has strayed from its variable lands wherever hardware would put it.
static Location locate_stray(const Run *run, Space space, uint64_t address, int bytes) {
    Extent extent;
    if (!find_extent(run->launch, space, address, &extent))
        return (Location){.is_outside = true};
    uint8_t *memory = space == SPACE_SHARED ? run->block->shared : run->warp->stack;
    int64_t size = space == SPACE_SHARED ? run->block->info.shared_bytes : run->warp->stack_bytes;
    int64_t offset = (int64_t)(address - extent.address) + address_offset(extent.address);
    return (Location){.memory = offset >= 0 && offset + bytes <= size ? memory + offset : NULL,
                      .is_outside = true,
                      .is_mapped = offset >= -SLACK_BYTES && offset < size + SLACK_BYTES};
}

Location locate_lane(Run *run, Space space, uint64_t address, int bytes, int lane) {
    Location location = {.memory = locate_span(run, space, address, address, bytes, lane)};
    location.is_mapped = location.memory != NULL;
    if (location.memory == NULL && (space == SPACE_SHARED || space == SPACE_LOCAL))
        location = locate_stray(run, space, address, bytes);
    if (location.memory != NULL && space == SPACE_LOCAL)
        location.memory += (size_t)lane * run->warp->stack_bytes;
    return location;
}

bool locate_read(Run *run, uint64_t address, int lane, void *to, int bytes) {
    Space space = address_space(address);
    Location location =
        locate_lane(run, space, space == SPACE_SHARED ? (uint32_t)address : address, bytes, lane);
    if (location.memory != NULL)
        memcpy(to, location.memory, bytes);
    return location.memory != NULL;
}
