#include "common/sim/device/server/case_dataflow.h"

#include <unistd.h>

#include "common/base/memory.h"

// Whatever cannot be read stays zero.
static uint8_t *read_array(const CallArray *array, int file) {
    uint8_t *bytes = memory_new(call_array_bytes(array), 1);
    (void)!pread(file, bytes, call_array_bytes(array), (off_t)array->offset);
    return bytes;
}

static bool is_result(const CallArray *array) {
    return array->role != ROLE_INPUT && !array->is_workspace;
}

void case_dataflow_add_arrays(Dataflow *flow, const Call *call, Allocation *const *arrays,
                              int file) {
    for (int i = 0; i < call->array_count; i++) {
        const CallArray *array = &call->arrays[i];
        bool is_input = array->role != ROLE_OUTPUT;
        if (array->place == ON_DEVICE && arrays[i] != NULL)
            dataflow_add_device_array(flow, arrays[i], is_input, is_result(array));
        else if (is_input)
            dataflow_add_host_input(flow, read_array(array, file), call_array_bytes(array),
                                    array->item_bytes);
    }
}

void case_dataflow_report(Dataflow *flow, const Call *call, int file) {
    for (const CallArray *array = call->arrays; array < call->arrays + call->array_count; array++)
        if (array->place != ON_DEVICE && is_result(array))
            dataflow_add_host_result(flow, read_array(array, file), call_array_bytes(array),
                                     array->item_bytes);
    dataflow_report(flow);
}
