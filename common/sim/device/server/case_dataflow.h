// Gives the dataflow trace the arrays of a graded case. The grader puts a copy of every array of a
// traced case in the server's shared file, so nothing here is taken from the learner's process.
#pragma once

#include "common/harness/protocol.h"
#include "common/sim/model/dataflow/dataflow.h"

// `arrays` has the allocation of each of the call's arrays, or NULL.
void case_dataflow_add_arrays(Dataflow *flow, const Call *call, Allocation *const *arrays,
                              int file);
// Call this after the grader has ended the case. It reports the counts.
void case_dataflow_report(Dataflow *flow, const Call *call, int file);
