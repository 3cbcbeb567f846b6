// Finds the steps of a trace that the case's results depend on: their *dynamic backward slice*.
//
// The pass starts from the results and reads the trace backwards. A step that writes a live value
// is useful, and what it read becomes live: its operands, its address and its guard.
//
// A condition is live only if it has been both true and false during the case, because one that
// never varies passes on no information. It is then live in any launch that has a useful effect.
#pragma once

#include "common/sim/model/dataflow/copy_slice.h"

// Adds to the counts of each FlowOp in the trace, and returns the rest.
UsefulTotals backward_slice(Trace *trace, HostLiveness *host);
