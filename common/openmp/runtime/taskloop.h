// `taskloop`: divides a loop into explicit tasks.
#pragma once

#include "common/openmp/runtime/loops.h"
#include "common/openmp/runtime/tasks.h"

// The flags that gcc passes for `task` and `taskloop`.
enum {
    TASK_FINAL = 1 << 1,
    TASK_DEPEND = 1 << 3,
    TASK_COUNTS_UP = 1 << 8,
    TASK_GRAINSIZE = 1 << 9,
    TASK_IF = 1 << 10,
    TASK_NOGROUP = 1 << 11,
    TASK_REDUCTION = 1 << 12,
    TASK_DETACH = 1 << 13,
    TASK_STRICT = 1 << 14,
};

// `clause` is the value of the grainsize or num_tasks clause, or 0.
void taskloop_run(OmpRuntime *runtime, TaskDescription task, LoopRange range, unsigned flags,
                  uint64_t clause);
