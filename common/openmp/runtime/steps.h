// The runtime's measure of time. A step is one basic block of the program. Steps decide when a time
// slice ends, and which thread gets the next chunk or task, so scheduling is the same in every run.
//
// Steps are counted down cheaply as they happen, and charged to the current task later. Whatever
// changes the current task, its clock or its locks must charge them first, as these functions do.
#pragma once

#include "common/openmp/runtime/state.h"

enum { STEPS_IN_A_SAMPLE = 256 };

// Counts one step. Returns whether to call steps_sample.
static inline bool steps_count_one(OmpRuntime *runtime) {
    return (uint64_t)--runtime->steps.left_in_slice % STEPS_IN_A_SAMPLE == STEPS_IN_A_SAMPLE - 1;
}

// Announces where the program is. Returns whether the current thread should yield.
bool steps_sample(OmpRuntime *runtime, CodeOffset code);

void steps_begin_slice(OmpRuntime *runtime);

// Charges the steps since the last call to the current task.
void steps_charge(OmpRuntime *runtime);

// Sets each thread's count to zero, at the start of a test case.
void steps_reset(OmpRuntime *runtime);

// The number of the team's thread that has been charged the fewest steps.
int steps_least_busy_thread(const OmpRuntime *runtime, const OmpTeam *team);

// Makes `task` the current task.
void task_switch_to(OmpRuntime *runtime, OmpTask *task);

// All that the current task has done so far happens before a later task_acquire of `clock`.
void task_release(OmpRuntime *runtime, OmpVectorClock *clock);
void task_acquire(OmpRuntime *runtime, const OmpVectorClock *clock);
