// Finds the useful work of a graded case: the loads, stores, shuffles and arithmetic that its
// results depend on. Technique is judged by that work, so a decoy counts for nothing.
//
// While the case runs, its kernels and copies are recorded in a trace (trace.h). At its end, one
// backward pass over the trace counts what the results depend on (backward_slice.h).
#pragma once

#include "common/sim/model/dataflow/copy_recorder.h"
#include "common/sim/model/dataflow/kernel_recorder.h"

typedef struct Dataflow Dataflow;

Dataflow *dataflow_new(const Heap *heap);
void dataflow_free(Dataflow *flow); // It may be NULL.

// The case's arrays. An array that the case updates is both an input and a result.
void dataflow_add_device_array(Dataflow *flow, const Allocation *array, bool is_input,
                               bool is_result);
// These take over `bytes`, the contents of an array that is not on the device, from malloc.
void dataflow_add_host_input(Dataflow *flow, uint8_t *bytes, size_t count, size_t item_bytes);
void dataflow_add_host_result(Dataflow *flow, uint8_t *bytes, size_t count, size_t item_bytes);

// Around launch_run.
void dataflow_launch_begin(Dataflow *flow, KernelLaunch *launch);
void dataflow_launch_end(Dataflow *flow);
// After the bytes of a copy or a memset have moved.
void dataflow_copy(Dataflow *flow, CopySide to, CopySide from, size_t row_bytes, size_t rows);

// Sends the counts through evidence.h. Call it once, after the case has ended.
void dataflow_report(Dataflow *flow);
