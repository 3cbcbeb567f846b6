// How a case runs when the device is a server: a process of its own, which the grader starts.
//
// The server has a control socket, a shared file and an evidence descriptor, at the numbers in
// protocol.h, that the learner's process cannot reach. SERVER_DESCRIPTOR joins the two processes.
//
//     grader   server   ORDER_BEGIN_CASE    The device arrays are in the server's shared file.
//     grader   harness  Call                The other arrays are in the harness's.
//     harness  server   device_server_get_arrays, the learner's calls, device_server_case_returned
//     harness  grader   Reply
//     grader   server   ORDER_END
//     server   grader   ServerReply         The evidence and the device arrays are complete.
//
// The server serves calls only between the two orders, and counts every call that it serves. So the
// learner's process gains nothing by making the harness's calls early, late, twice or never.
#pragma once

#include "common/harness/failing_calls.h"
#include "common/harness/protocol.h"

typedef enum {
    ORDER_BEGIN_CASE,
    ORDER_BEGIN_PROGRAM,    // A whole program, with no harness.
    ORDER_END,              // The function has returned, or the program has exited with 0.
    ORDER_END_WITH_FAILURE, // The program has exited with an error, so it need not have tidied up.
    ORDER_ABANDON,          // It has crashed or hung. The reply only shows that the server works.
} OrderKind;

typedef struct {
    OrderKind kind;
    Call call;           // For ORDER_BEGIN_CASE.
    FailurePlan failure; // The same.
} ServerOrder;

typedef struct {
    Reply outcome;
    InjectedFailure injected;
} ServerReply;
