// Finds races: two accesses to one byte, at least one of them a write, with nothing to order them.
#pragma once

#include "common/sim/checks/state/check_state.h"

// Compares the access with the stamps in its cells, leaves its own, and follows its flags.
void race_visit(const Visit *visit);

// Only leaves the stamps of a read that was found harmless when it was made.
void race_stamp_put_off(Block *block, const PutOffRead *read);
