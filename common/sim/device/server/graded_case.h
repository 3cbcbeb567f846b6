// The server's side of common/harness/device_server.h: the cases that the grader begins and ends.
#pragma once

#include "common/harness/device_server.h"
#include "common/sim/device/api/handler.h"

typedef struct GradedCase GradedCase;

extern const Handler graded_case_handlers[];

// `file` is the grader's shared file.
GradedCase *graded_case_new(int file);
void graded_case_delete(GradedCase *graded); // It may be NULL.

// Whether the client's calls are served, and so counted.
bool graded_case_is_open(const GradedCase *graded);

// Runs the handler, unless this is the call that the grader wants to fail.
cudaError_t graded_case_serve(Simulator *sim, const Handler *handler,
                              const ApiArguments *arguments);
// The failure of the latest case, if it had one.
InjectedFailure graded_case_injected(const GradedCase *graded);

// The order is the grader's, and is trusted. The first is for ORDER_BEGIN_..., the second for the
// others.
void graded_case_begin(Simulator *sim, const ServerOrder *order);
Reply graded_case_end(Simulator *sim, OrderKind order);
