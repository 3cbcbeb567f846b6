// Finds streams and events that a graded function creates in each call and never destroys. Those
// that it creates once, and keeps for its later calls, are no leak.
#pragma once

#include "common/sim/device/state/simulator.h"

// For the end of a case.
void handle_leaks_report(Simulator *sim);
