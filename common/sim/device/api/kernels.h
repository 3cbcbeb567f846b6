// Requests that register, launch and ask about kernels. `pointer` is the host's address for one.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler kernel_handlers[];
