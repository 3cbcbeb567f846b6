// What is reported when a whole program ends.
#pragma once

#include "common/sim/device/api/handler.h"

extern const Handler program_end_handlers[];

// A program that exits with an error need not have waited or freed first.
void program_end_report(Simulator *sim, bool exited_with_0);
