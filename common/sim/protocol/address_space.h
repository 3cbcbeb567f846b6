// The layout of addresses that the client and the server both rely on. The host has nothing at the
// addresses of device memory, so it cannot follow a device pointer.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DEVICE_ADDRESS_START UINT64_C(0x300000000000)
enum { DEVICE_ADDRESS_BITS = 45 };

// Pinned and managed memory have this many inaccessible bytes on each side: whole pages anywhere.
enum { HOST_GUARD_BYTES = 64 << 10 };

static inline bool is_device_address(uint64_t address) {
    return (address - DEVICE_ADDRESS_START) >> DEVICE_ADDRESS_BITS == 0;
}

// Whether a process could have all these bytes. No 64-bit system has addresses of over 57 bits.
static inline bool is_host_range(uint64_t address, uint64_t bytes) {
    uint64_t end = UINT64_C(1) << 57;
    return address != 0 && address < end && bytes < end - address && !is_device_address(address) &&
           (address > DEVICE_ADDRESS_START || address + bytes <= DEVICE_ADDRESS_START);
}
