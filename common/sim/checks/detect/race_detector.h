// Detects data races: two accesses to the same byte, at least one of them a write, where neither
// happens before the other. The lanes passed here must be aligned and within bounds.
#pragma once

#include "common/sim/checks/state/check_state.h"

// Compares the access with the records of its cells, then records it. An atomic or volatile access
// also acquires or releases the flag at its address.
void race_check(const CheckedAccess *checked);

// Records a deferred read. It is not checked, because it was known to be safe when it was deferred.
void race_record_deferred(BlockChecks *block, const DeferredRead *read);
