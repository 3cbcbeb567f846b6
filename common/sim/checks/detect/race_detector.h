// Finds races: two accesses to one byte, at least one of them a write, with nothing to order them.
#pragma once

#include "common/sim/checks/state/check_state.h"

// Compares the access with the stamps in its cells, leaves its own, and follows its flags.
void race_check(const CheckedAccess *checked);

// Only leaves the stamps of a read that was found harmless when it was made.
void race_record_deferred(BlockChecks *block, const DeferredRead *read);
