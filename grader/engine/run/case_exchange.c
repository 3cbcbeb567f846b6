#include "grader/engine/run/case_exchange.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grader/engine/run/stopwatch.h"

static bool await_start(TestProcess *tested) {
    if (!tested->started && test_process_await_reply(tested) && !tested->reply.set_up_failed) {
        tested->started = true;
        if (tested->for_speed)
            tested->tree = usage_of_tree(tested->process.id);
    }
    return tested->started;
}

// Where there is a server, the program under test never sees the device's arrays.
static int file_of(const TestProcess *tested, const CallArray *slot) {
    return tested->build->server != NULL && slot->place == ON_DEVICE ? tested->server.process.shared
                                                                     : tested->process.shared;
}

// We read and write the shared files but never map them: the other side could cut them short.
static bool send_arrays(const TestProcess *tested, const Run *run) {
    struct stat status;
    int file = tested->process.shared;
    bool sent = fstat(file, &status) == 0 && ((size_t)status.st_size >= run->call.shared_bytes ||
                                              ftruncate(file, (off_t)run->call.shared_bytes) == 0);
    for (int i = 0; i < run->call.array_count && sent; i++) {
        const CallArray *slot = &run->call.arrays[i];
        size_t bytes = slot->is_blank ? 0 : call_array_bytes(slot);
        sent = pwrite(file_of(tested, slot), run->arrays[i].items, bytes, (off_t)slot->offset) ==
               (ssize_t)bytes;
    }
    return sent;
}

// The server follows values through host code by comparing them with the arrays on the host. So in
// a traced case it gets a copy of those too: before the case, and again after it.
static bool share_host_arrays(const TestProcess *tested, const Call *call) {
    bool shared = true;
    for (int i = 0; i < call->array_count && call->is_traced && shared; i++) {
        const CallArray *slot = &call->arrays[i];
        size_t bytes = slot->place == ON_DEVICE ? 0 : call_array_bytes(slot);
        char *items = memory_new(bytes, 1);
        (void)!pread(tested->process.shared, items, bytes, (off_t)slot->offset);
        shared = pwrite(tested->server.process.shared, items, bytes, (off_t)slot->offset) ==
                 (ssize_t)bytes;
        free(items);
    }
    return shared;
}

static bool input_is_unchanged(int file, const Array *array) {
    char piece[1 << 16];
    size_t bytes = call_array_bytes(array->slot);
    for (size_t at = 0; at < bytes; at += sizeof piece) {
        size_t count = bytes - at < sizeof piece ? bytes - at : sizeof piece;
        if (pread(file, piece, count, (off_t)(array->slot->offset + at)) != (ssize_t)count ||
            memcmp(piece, (const char *)array->items + at, count) != 0)
            return false;
    }
    return true;
}

static void fetch_arrays(TestProcess *tested, Run *run) {
    for (int i = 0; i < run->call.array_count; i++) {
        const Array *array = &run->arrays[i];
        const CallArray *slot = array->slot;
        size_t bytes = slot->is_blank ? 0 : call_array_bytes(slot);
        int file = file_of(tested, slot);
        if (slot->role != ROLE_INPUT) {
            if (pread(file, array->items, bytes, (off_t)slot->offset) != (ssize_t)bytes)
                memset(array->items, 0xff, bytes);
        } else if (run->call.mode == MODE_CHECKED && !input_is_unchanged(file, array)) {
            tested->changed_input = slot;
        }
    }
}

// Returns whether the server, if there is one, has done its part. Its account of the device counts.
static bool end_on_server(TestProcess *tested, OrderKind order) {
    ProcessStatus status = tested->status;
    if (tested->build->server == NULL)
        return true;
    if (status >= PROCESS_TIME_LIMIT && status != PROCESS_IDLE_LIMIT) {
        process_end(&tested->server.process); // It may be in the middle of an endless kernel.
        return false;
    }
    Limits limits = test_process_limits(tested);
    Reply reply;
    if (!device_server_end(&tested->server, order, &limits, &reply)) {
        process_end(&tested->process);
        tested->status = tested->server.status;
        return false;
    }
    if (reply.device_failed)
        tested->reply = reply;
    return true;
}

static bool exchange_case(TestProcess *tested, Run *run) {
    Stopwatch *watch = stopwatch_start(tested, run); // Before the inputs can be seen.
    static const Reply no_memory = {.set_up_failed = true, .error = "out of memory"};
    tested->reply = no_memory;
    tested->reply.set_up_failed =
        !send_arrays(tested, run) || !share_host_arrays(tested, &run->call);
    bool answered = !tested->reply.set_up_failed && stopwatch_call(watch, tested, &run->call) &&
                    !tested->reply.set_up_failed;
    if (answered && !share_host_arrays(tested, &run->call)) {
        tested->reply = no_memory;
        answered = false;
    }
    answered &= end_on_server(tested, answered ? ORDER_END : ORDER_ABANDON);
    if (answered)
        fetch_arrays(tested, run); // The host's arrays outlive a kernel that died.
    stopwatch_stop(watch, tested);
    return answered && !tested->reply.device_failed;
}

static bool call_driver(TestProcess *tested, Run *run) {
    if (await_start(tested))
        return exchange_case(tested, run);
    end_on_server(tested, ORDER_ABANDON);
    return false;
}

static bool run_whole_program(TestProcess *tested) {
    Limits limits = test_process_limits(tested);
    tested->status = process_wait(&tested->process, &limits, NULL, 0);
    tested->started = true;
    if (tested->status != PROCESS_EXITED) {
        end_on_server(tested, ORDER_ABANDON);
        return false;
    }
    bool succeeded = tested->process.code == 0;
    return end_on_server(tested, succeeded ? ORDER_END : ORDER_END_WITH_FAILURE) && succeeded;
}

// With a server, all that is taken from the program itself is the stack of a crash.
static Evidence read_evidence(const TestProcess *tested) {
    Evidence own = evidence_read(text_chars(&tested->process.streams[STREAM_EVIDENCE]));
    if (tested->build->server == NULL)
        return own;
    Evidence served = evidence_read(text_chars(&tested->server.process.streams[STREAM_EVIDENCE]));
    served.stack = own.stack;
    evidence_free(&own);
    return served;
}

bool case_exchange_run(TestProcess *tested, Run *run) {
    if (tested->reply.device_failed || tested->reply.set_up_failed)
        test_process_stop(tested); // A CUDA error of that sort stays with the process.
    test_process_start(tested, run->test);
    for (int i = 0; i < STREAMS; i++) {
        text_free(&tested->process.streams[i]);
        text_free(&tested->server.process.streams[i]);
    }
    tested->reply = (Reply){0};
    tested->changed_input = NULL;
    run->call.is_traced = run->test->technique != NULL && tested->build->counts &&
                          tested->build->server != NULL && !tested->trusted;
    // The server counts from before the program can see any input.
    if (tested->build->server != NULL)
        device_server_begin(&tested->server, tested->whole_program ? NULL : &run->call,
                            tested->failure);
    bool finished = tested->whole_program ? run_whole_program(tested) : call_driver(tested, run);
    evidence_free(&tested->evidence);
    counts_free(&tested->counts);
    tested->evidence = read_evidence(tested);
    if (tested->build->has_evidence_file)
        evidence_file_collect(&tested->evidence_file, &tested->evidence);
    tested->counts = evidence_totals(&tested->evidence, tested->grading->files->file_name);
    return finished;
}
