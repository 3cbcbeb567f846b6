// Requests about streams.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler stream_handlers[];
