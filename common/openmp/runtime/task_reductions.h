// task_reduction and in_reduction. The runtime provides a zeroed block of private copies for each
// thread. The code that gcc generates fills them and combines them.
#pragma once

#include "common/openmp/runtime/state.h"

// `description` is gcc's description of the reductions of the current task group.
void task_reductions_register(OmpRuntime *runtime, uintptr_t *description, CodeOffset code);
void task_reductions_unregister(OmpRuntime *runtime, uintptr_t *description);

// Replaces `*address`, which is a reduction variable or some thread's copy of it, with the current
// thread's copy. Stores the variable's own address in `*original` unless that is NULL.
void task_reductions_remap(OmpRuntime *runtime, char **address, char **original, CodeOffset code);
