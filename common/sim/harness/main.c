// The main() of a graded program on the simulator: see common/harness/device_server.h.
// The device's arrays never pass through this process.
#include <stdlib.h>
#include <string.h>

#include "common/harness/channel.h"
#include "common/sim/client/api/graded_case.h"

// Each host array is allocated at its exact size, so that a stray access shows.
static const char *make_arrays(Call *call) {
    void *addresses[CALL_MOST_ARRAYS] = {0};
    for (int i = 0; i < call->array_count; i++) {
        CallArray *array = &call->arrays[i];
        if (array->place != ON_HOST)
            continue;
        size_t bytes = call_array_bytes(array);
        array->address = addresses[i] = array->is_blank ? calloc(bytes, 1) : malloc(bytes);
        if (array->address == NULL)
            return "out of memory";
    }
    const char *error = device_server_get_arrays(addresses, CALL_MOST_ARRAYS);
    for (int i = 0; i < call->array_count; i++)
        call->arrays[i].address = addresses[i];
    return error;
}

static bool is_in_this_process(const CallArray *array) {
    return array->place != ON_DEVICE && !array->is_blank && call_array_bytes(array) > 0;
}

// The device's arrays have offsets too, but mapping those parts of the file would waste memory.
static size_t shared_bytes_needed(const Call *call) {
    size_t bytes = 0;
    for (int i = 0; i < call->array_count; i++)
        if (is_in_this_process(&call->arrays[i]))
            bytes = call->arrays[i].offset + call_array_bytes(&call->arrays[i]);
    return bytes;
}

static void run_case(Call *call, char *shared, Reply *reply) {
    const char *error = make_arrays(call);
    if (error != NULL) {
        reply->set_up_failed = true;
        snprintf(reply->error, sizeof reply->error, "%s", error);
        return;
    }
    const CallArray *end = call->arrays + call->array_count;
    for (const CallArray *array = call->arrays; array < end; array++)
        if (is_in_this_process(array))
            memcpy(array->address, shared + array->offset, call_array_bytes(array));
    driver_call(call);
    error = device_server_case_returned();
    snprintf(reply->error, sizeof reply->error, "%s", error != NULL ? error : "");
    for (const CallArray *array = call->arrays; array < end; array++) {
        if (is_in_this_process(array))
            memcpy(shared + array->offset, array->address, call_array_bytes(array));
        if (array->place == ON_HOST)
            free(array->address);
    }
}

int main(void) {
    Reply reply = {0};
    for (;;) {
        channel_send(&reply);
        Call call;
        channel_receive(&call, sizeof call);
        reply = (Reply){0};
        run_case(&call, channel_shared(shared_bytes_needed(&call)), &reply);
    }
}
