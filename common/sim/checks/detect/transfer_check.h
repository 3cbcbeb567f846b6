// Copies and sets. They leave no stamps, which would be twice the size of the data: each stays in
// the history, as a range, until the host has waited for it.
#pragma once

#include "common/sim/checks/state/check_state.h"

// Lists those that may run at the same time as the work that has just begun.
void transfer_find_concurrent(DeviceChecks *checks);

// Reports a kernel's access that races with one of them.
void transfer_check_concurrent(const CheckedAccess *checked);

// Implements checks_transfer.
void transfer_check(DeviceChecks *checks, Timeline *stream, const Transfer *transfer);
