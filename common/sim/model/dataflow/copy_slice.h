// The backward pass over one copy. Host code cannot be traced, so these rules stand in for it:
//   - A word that goes to the host is live if a result on the host holds the same value.
//   - A live word that comes from the host is an input if an input on the host holds the same
//     value. Otherwise the host has computed it, unless it is zero.
//   - What the host has computed may depend on every word that went to the host before.
#pragma once

#include "common/sim/model/dataflow/liveness.h"
#include "common/sim/model/dataflow/value_set.h"

typedef struct {
    ValueSet inputs, results; // The case's arrays that are not on the device.
    bool has_computed;        // A live value, later than the step that the pass has reached.
} HostLiveness;

void copy_slice(Liveness *live, HostLiveness *host, const TracedCopy *copy);
