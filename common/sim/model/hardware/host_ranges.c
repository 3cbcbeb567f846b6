#include "common/sim/model/hardware/host_ranges.h"

#include <stdlib.h>

#include "common/base/memory.h"

static HostRange *find(const HostRanges *host_ranges, uint64_t address) {
    for (size_t i = 0; i < host_ranges->count; i++)
        if (address - host_ranges->ranges[i].address < host_ranges->ranges[i].bytes)
            return &host_ranges->ranges[i];
    return NULL;
}

void host_ranges_add(HostRanges *host_ranges, uint64_t address, size_t bytes, bool managed) {
    bool *pages = managed ? memory_new(bytes / MANAGED_PAGE_BYTES + 1, sizeof(bool)) : NULL;
    host_ranges->ranges =
        memory_resize(host_ranges->ranges, host_ranges->count + 1, sizeof(HostRange));
    host_ranges->ranges[host_ranges->count++] = (HostRange){address, bytes, pages};
}

void host_ranges_remove(HostRanges *host_ranges, uint64_t address) {
    HostRange *range = find(host_ranges, address);
    if (range == NULL)
        return;
    free(range->on_device);
    *range = host_ranges->ranges[--host_ranges->count];
}

void host_ranges_free(HostRanges *host_ranges) {
    for (size_t i = 0; i < host_ranges->count; i++)
        free(host_ranges->ranges[i].on_device);
    free(host_ranges->ranges);
}

AccessRoute host_ranges_touch(HostRanges *host_ranges, uint64_t address) {
    HostRange *range = find(host_ranges, address);
    if (range == NULL)
        return ROUTE_DEVICE;
    if (range->on_device == NULL)
        return ROUTE_PCIE;
    bool *on_device = &range->on_device[(address - range->address) / MANAGED_PAGE_BYTES];
    AccessRoute route = *on_device ? ROUTE_DEVICE : ROUTE_PAGE_FAULT;
    *on_device = true;
    return route;
}

size_t host_ranges_move(HostRanges *host_ranges, uint64_t address, size_t bytes, bool to_device) {
    HostRange *range = find(host_ranges, address);
    if (range == NULL || range->on_device == NULL)
        return 0;
    size_t start = address - range->address, moved = 0;
    size_t end = bytes < range->bytes - start ? start + bytes : range->bytes;
    for (size_t page = start / MANAGED_PAGE_BYTES; page * MANAGED_PAGE_BYTES < end; page++) {
        moved += range->on_device[page] != to_device ? MANAGED_PAGE_BYTES : 0;
        range->on_device[page] = to_device;
    }
    return moved;
}
