// The ranges of host memory that a kernel reaches over PCIe: mapped memory, and managed memory that
// has not yet migrated to the device. Ranges must not overlap.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MANAGED_PAGE_BYTES = 4096 };

typedef struct {
    uint64_t address;
    size_t bytes;
    bool *on_device; // For each page of managed memory. NULL for mapped memory.
} HostRange;

// Starts as {0}.
typedef struct {
    HostRange *ranges;
    size_t count;
} HostRanges;

typedef enum { ROUTE_DEVICE, ROUTE_PCIE, ROUTE_PAGE_FAULT } AccessRoute;

void host_ranges_add(HostRanges *host_ranges, uint64_t address, size_t bytes, bool managed);
void host_ranges_remove(HostRanges *host_ranges, uint64_t address);
void host_ranges_free(HostRanges *host_ranges);

// How a kernel's access reaches this address. A page fault migrates the page to the device.
AccessRoute host_ranges_touch(HostRanges *host_ranges, uint64_t address);

// Migrates managed pages. Returns the bytes of the pages that were not there already.
size_t host_ranges_move(HostRanges *host_ranges, uint64_t address, size_t bytes, bool to_device);
