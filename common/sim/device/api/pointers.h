// Requests that ask about a pointer or a symbol, and hints about managed memory.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler pointer_handlers[];
