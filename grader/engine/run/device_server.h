// The grader's side of common/harness/device_server.h. The server runs through the launcher, in a
// folder of its own, and is the only source of a program's findings, counts and device arrays.
#pragma once

#include "common/harness/device_server.h"
#include "grader/engine/core/backend.h"
#include "grader/engine/system/process.h"

// Starts as {0}.
typedef struct {
    Process process;
    char *folder;
    ProcessStatus status;     // Of the last wait for it.
    bool failed;              // It could not start, crashed or stopped answering.
    InjectedFailure injected; // In the last case.
} DeviceServer;

// `program` is the path of the program that it is to serve, which was built from `source_files`
// files. Returns the socket to give that program. The caller closes it.
int device_server_start(DeviceServer *server, const Platform *platform, const Build *build,
                        const char *program, int source_files, const StringList *environment);

// `call` is NULL for a whole program.
void device_server_begin(DeviceServer *server, const Call *call, FailurePlan failure);

// Ends the case, and waits for the last of the evidence. False if no reply came: then the server
// has either failed, or reached a limit on time or memory in the program's work.
bool device_server_end(DeviceServer *server, OrderKind order, const Limits *limits, Reply *reply);

void device_server_stop(DeviceServer *server);
