#include "common/sim/model/dataflow/dataflow.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/evidence/evidence.h"
#include "common/sim/model/dataflow/backward_slice.h"

// The host may compute results as small as this, as when it adds up a reduction's partial sums.
enum { SMALL_RESULT_BYTES = 1024 };

struct Dataflow {
    Trace trace;
    KernelRecorder *recorder;
    HostLiveness host;
    size_t host_result_bytes;
    bool has_device_result;
};

Dataflow *dataflow_new(const Heap *heap) {
    Dataflow *flow = memory_new(1, sizeof *flow);
    flow->recorder = kernel_recorder_new(&flow->trace, heap);
    return flow;
}

void dataflow_free(Dataflow *flow) {
    if (flow == NULL)
        return;
    kernel_recorder_free(flow->recorder);
    trace_free(&flow->trace);
    value_set_free(&flow->host.inputs);
    value_set_free(&flow->host.results);
    free(flow);
}

void dataflow_add_device_array(Dataflow *flow, const Allocation *array, bool is_input,
                               bool is_result) {
    int index = trace_region(&flow->trace, array, array->bytes);
    Region *region = TRACE_ITEM(&flow->trace, regions, Region, index);
    region->is_input = is_input;
    region->is_result = is_result;
    flow->has_device_result |= is_result;
}

void dataflow_add_host_input(Dataflow *flow, uint8_t *bytes, size_t count, size_t item_bytes) {
    value_set_add(&flow->host.inputs, bytes, count, item_bytes);
}

void dataflow_add_host_result(Dataflow *flow, uint8_t *bytes, size_t count, size_t item_bytes) {
    value_set_add(&flow->host.results, bytes, count, item_bytes);
    flow->host_result_bytes += count;
}

void dataflow_launch_begin(Dataflow *flow, KernelLaunch *launch) {
    kernel_recorder_begin(flow->recorder, launch);
}

void dataflow_launch_end(Dataflow *flow) {
    kernel_recorder_end(flow->recorder);
}

void dataflow_copy(Dataflow *flow, CopySide to, CopySide from, size_t row_bytes, size_t rows) {
    record_copy(&flow->trace, to, from, row_bytes, rows);
}

static int by_location(const void *left, const void *right) {
    const PtxLocation *a = ((const FlowOp *)left)->location, *b = ((const FlowOp *)right)->location;
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

// Adds up the instructions of each line. This reorders the ops, so the trace cannot be read again.
static void report_lines(Trace *trace) {
    FlowOp *ops = TRACE_ITEM(trace, ops, FlowOp, 0);
    UsefulCounts line = {0};
    useful_counts_report(&line, NULL);
    if (trace->ops.count > 0)
        qsort(ops, trace->ops.count, sizeof *ops, by_location);
    for (size_t i = 0; i < trace->ops.count; i++) {
        for (int count = 0; count < USEFUL_LINE_COUNTS; count++)
            line.of[count] += ops[i].counts.of[count];
        bool ends_line = i + 1 == trace->ops.count || ops[i + 1].location != ops[i].location;
        if (ends_line && ops[i].location != NULL) {
            useful_counts_report(&line, ops[i].location);
            line = (UsefulCounts){0};
        }
    }
}

void dataflow_report(Dataflow *flow) {
    UsefulTotals totals = {0};
    if (!flow->trace.is_too_long) {
        value_set_finish(&flow->host.inputs);
        value_set_finish(&flow->host.results);
        flow->host.has_computed =
            !flow->has_device_result && flow->host_result_bytes <= SMALL_RESULT_BYTES;
        totals = backward_slice(&flow->trace, &flow->host);
    }
    evidence_count("trace_too_long", flow->trace.is_too_long, NULL, 0);
    useful_totals_report(&totals);
    report_lines(&flow->trace);
}
