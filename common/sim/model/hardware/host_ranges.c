#include "common/sim/model/hardware/host_ranges.h"

#include <stdlib.h>

#include "common/base/memory.h"

static RemoteRegion *find(const Remote *remote, uint64_t address) {
    for (size_t i = 0; i < remote->count; i++)
        if (address - remote->regions[i].address < remote->regions[i].bytes)
            return &remote->regions[i];
    return NULL;
}

void remote_add(Remote *remote, uint64_t address, size_t bytes, bool managed) {
    bool *pages = managed ? memory_new(bytes / REMOTE_PAGE_BYTES + 1, sizeof(bool)) : NULL;
    remote->regions = memory_resize(remote->regions, remote->count + 1, sizeof(RemoteRegion));
    remote->regions[remote->count++] = (RemoteRegion){address, bytes, pages};
}

void remote_remove(Remote *remote, uint64_t address) {
    RemoteRegion *region = find(remote, address);
    if (region == NULL)
        return;
    free(region->on_device);
    *region = remote->regions[--remote->count];
}

void remote_free(Remote *remote) {
    for (size_t i = 0; i < remote->count; i++)
        free(remote->regions[i].on_device);
    free(remote->regions);
}

Reach remote_touch(Remote *remote, uint64_t address) {
    RemoteRegion *region = find(remote, address);
    if (region == NULL)
        return REACH_DEVICE;
    if (region->on_device == NULL)
        return REACH_OVER_LINK;
    bool *on_device = &region->on_device[(address - region->address) / REMOTE_PAGE_BYTES];
    Reach reach = *on_device ? REACH_DEVICE : REACH_BY_FAULT;
    *on_device = true;
    return reach;
}

size_t remote_move(Remote *remote, uint64_t address, size_t bytes, bool to_device) {
    RemoteRegion *region = find(remote, address);
    if (region == NULL || region->on_device == NULL)
        return 0;
    size_t start = address - region->address, moved = 0;
    size_t end = bytes < region->bytes - start ? start + bytes : region->bytes;
    for (size_t page = start / REMOTE_PAGE_BYTES; page * REMOTE_PAGE_BYTES < end; page++) {
        moved += region->on_device[page] != to_device ? REMOTE_PAGE_BYTES : 0;
        region->on_device[page] = to_device;
    }
    return moved;
}
