// How the runtime describes one copy to the cost model.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The first five have the values of cudaMemcpyKind.
typedef enum {
    COPY_HOST_TO_HOST,
    COPY_HOST_TO_DEVICE,
    COPY_DEVICE_TO_HOST,
    COPY_DEVICE_TO_DEVICE,
    COPY_DEFAULT,
} CopyKind;

typedef struct {
    CopyKind written;   // As the program wrote it.
    CopyKind direction; // Where the bytes really go: never COPY_DEFAULT.
    uint64_t to, from;  // Addresses, to find the named arrays.
    size_t bytes;       // In all, without the padding of pitched rows.
    bool pinned;        // Whether the host memory is pinned.
    bool async;
} ModelCopy;
