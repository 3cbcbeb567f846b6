// Makes one call of a graded case fail, as the grader's FailurePlan says.
#pragma once

#include "common/harness/failing_calls.h"
#include "common/sim/device/api/handler.h"

// Starts as {0}, which makes nothing fail.
typedef struct {
    FailurePlan plan;
    InjectedFailure injected;
    Stack *counted; // Of the calls so far that the plan could have chosen.
    size_t counted_count;
    RequestKind failed_request;
    ApiArguments failed_arguments;
    bool awaits_next_call;
} FailureInjection;

// For the start of each case. With an empty plan, this also frees what the struct holds.
void failure_injection_begin(FailureInjection *injection, FailurePlan plan);

// Runs the handler, or fails in its place.
cudaError_t failure_injection_run(FailureInjection *injection, Simulator *sim,
                                  const Handler *handler, const ApiArguments *arguments);
