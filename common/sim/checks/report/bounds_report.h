// Reports accesses that are out of bounds or misaligned. For each function, checked->mask must hold
// the lanes that are wrong. The finding names the first of them.
#pragma once

#include "common/sim/checks/state/check_state.h"

// A global address that no live allocation wholly holds.
void bounds_report_global(const CheckedAccess *checked);
// A shared or local address outside the variable that it was made from.
void bounds_report_variable(const CheckedAccess *checked);
void bounds_report_misaligned(const CheckedAccess *checked);
