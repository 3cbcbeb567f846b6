// Finds where arrays in ordinary host memory end. Blocks from malloc are known in a program that is
// linked with SIM_LINK_FLAGS. Other arrays are known in one that is built with AddressSanitizer.
#pragma once

#include "common/sim/protocol/messages.h"

// The array that holds `start`, or that ends just before it. One that is not from malloc is found
// only if `bytes` from `start` overrun it.
HostBlock host_blocks_find(const void *start, size_t bytes);
