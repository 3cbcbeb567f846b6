// Explains a segmentation fault in the program that involves CUDA: the host following a device
// pointer, or touching pinned or managed memory at the wrong time.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler host_fault_handlers[];
