// Checks transfers (copies and memsets) for races between streams, and for unwritten data.
//
// A transfer has no records in the shadow memory, where they would take twice the size of the data.
// It stays in the stream history, as a range of addresses, until the host has waited for it.
#pragma once

#include "common/sim/checks/state/check_state.h"

// Lists the transfers that may run at the same time as the operation that has just begun.
void transfer_find_concurrent(DeviceChecks *checks);

// Reports a kernel's access if it races with one of those transfers.
void transfer_check_concurrent(const CheckedAccess *checked);

// Implements checks_transfer.
void transfer_check(DeviceChecks *checks, Timeline *stream, const Transfer *transfer,
                    const Stack *called_at);
