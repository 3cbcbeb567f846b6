// Notices a host clock that is read before and after a launch, with no wait between.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler host_clock_handlers[];

// The work that a reading of the clock would now seem to time, or NULL.
const ApiCall *host_clock_timed_work(const Simulator *sim);
