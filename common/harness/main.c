// The main() of a graded program: it runs each case that the grader sends.
#include <unistd.h>

#include "common/harness/batch.h"
#include "common/harness/channel.h"
#include "common/harness/device.h"

static void make_arrays(Call *call, const char *shared, Reply *reply) {
    for (int i = 0; i < call->array_count && !reply->set_up_failed; i++) {
        CallArray *array = &call->arrays[i];
        size_t bytes = call_array_bytes(array);
        array->address = device_allocate(array->place, bytes, reply);
        if (!reply->set_up_failed)
            device_fill(array->place, array->address, shared + array->offset, bytes, reply);
    }
    device_wait(reply);
}

static void read_arrays(const Call *call, bool on_device, char *shared, Reply *reply) {
    for (int i = 0; i < call->array_count; i++) {
        const CallArray *array = &call->arrays[i];
        if ((array->place == ON_DEVICE) == on_device)
            device_read(array->place, array->address, shared + array->offset,
                        call_array_bytes(array), reply);
    }
}

// What an observer says after this line is about the harness's own work.
static void end_evidence(void) {
    static const char record[] = "\nend\n";
    if (write(EVIDENCE_DESCRIPTOR, record, sizeof record - 1) < 0)
        _exit(0);
}

static void run_checked(Call *call, char *shared, Reply *reply) {
    make_arrays(call, shared, reply);
    if (reply->set_up_failed)
        return;
    for (int i = 0; i < call->array_count; i++) {
        const CallArray *array = &call->arrays[i];
        observer_array(array->name, array->address, array->item_bytes, array->count, array->role);
    }
    observer_begin();
    driver_call(call);
    observer_end();
    end_evidence();
    // The host's arrays are read before the wait: a result that is still on its way is missing.
    read_arrays(call, false, shared, reply);
    device_wait(reply);
    read_arrays(call, true, shared, reply);
    for (int i = 0; i < call->array_count; i++)
        device_release(call->arrays[i].place, call->arrays[i].address);
}

static void run_in_place(Call *call, char *shared) {
    for (int i = 0; i < call->array_count; i++)
        call->arrays[i].address = shared + call->arrays[i].offset;
    observer_begin();
    driver_call(call);
    observer_end();
}

int main(void) {
    Reply reply = {0};
    device_start(&reply);
    for (;;) {
        channel_send(&reply);
        Call call;
        channel_receive(&call, sizeof call);
        char *shared = channel_shared(call.shared_bytes);
        reply = (Reply){0};
        if (call.mode == MODE_CHECKED)
            run_checked(&call, shared, &reply);
        else if (call.mode == MODE_TIMED_CPU)
            run_in_place(&call, shared);
        else
            batch_run(&call, shared, &reply);
    }
}
