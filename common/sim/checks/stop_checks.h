// What remains of the checks in a results-only run: the explanation of a fault that ends a kernel.
// It takes no time until that fault.
#pragma once

#include "common/sim/checks/device_checks.h"

// Takes an EVENT_FAULT. `checks` is a DeviceChecks that observes nothing else.
void stop_checks_report(void *checks, const Event *event);
