// Requests that copy or set memory.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler copy_handlers[];
