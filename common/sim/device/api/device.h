// Requests that choose, configure, wait for and reset the one device, and those about errors.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler device_handlers[];
