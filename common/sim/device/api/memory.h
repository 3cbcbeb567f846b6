// Requests that allocate and free memory of every kind.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler memory_handlers[];
