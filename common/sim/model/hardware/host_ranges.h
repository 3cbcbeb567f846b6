// Memory that a kernel reaches over the link to the host: mapped, or managed and not yet moved.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { REMOTE_PAGE_BYTES = 4096 };

typedef struct {
    uint64_t address;
    size_t bytes;
    bool *on_device; // For each page of managed memory. NULL for mapped memory.
} RemoteRegion;

// Starts as {0}.
typedef struct {
    RemoteRegion *regions;
    size_t count;
} Remote;

typedef enum { REACH_DEVICE, REACH_OVER_LINK, REACH_BY_FAULT } Reach;

void remote_add(Remote *remote, uint64_t address, size_t bytes, bool managed);
void remote_remove(Remote *remote, uint64_t address);
void remote_free(Remote *remote);

// How a kernel gets at this address. A fault moves its page to the device.
Reach remote_touch(Remote *remote, uint64_t address);

// Moves managed pages, and returns the bytes of those that were on the other side.
size_t remote_move(Remote *remote, uint64_t address, size_t bytes, bool to_device);
