// Explains accesses that are not where they should be. Each takes the lanes at fault as
// visit->mask, and names the first of them.
#pragma once

#include "common/sim/checks/state/check_state.h"

// A global address that no live allocation wholly holds.
void bounds_report_global(const CheckedAccess *checked);
// A shared or local address outside the variable that it was made from.
void bounds_report_variable(const CheckedAccess *checked);
void bounds_report_misaligned(const CheckedAccess *checked);
