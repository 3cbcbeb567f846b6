// Requests about events.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler event_handlers[];
