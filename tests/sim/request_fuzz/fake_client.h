// A client that sends whatever a string of bytes says, to a server in the same process.
//
// It stands in for protocol/channel.c. Most of what it sends is well formed, with addresses and
// handles that the server gave it, so that the handlers are reached. The rest is damaged.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    long succeeded, failed; // Requests, by their replies.
    long launches;          // That succeeded.
    long malformed;         // Sessions that the server ended.
} FuzzCounts;

// `kernels_path` names the object file of kernels.cu.
void fake_client_set_up(const char *kernels_path);

// Runs one session, and adds to the counts.
void fake_client_run(const uint8_t *script, size_t bytes, FuzzCounts *counts);
