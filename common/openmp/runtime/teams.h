// Parallel regions, barriers and `single`.
#pragma once

#include "common/openmp/runtime/state.h"

// Runs `body` on every thread of a new team. `wanted` is the num_threads clause, or 0.
void teams_run(OmpRuntime *runtime, void (*body)(void *), void *data, unsigned wanted,
               CodeOffset code);

void teams_barrier(OmpRuntime *runtime, CodeOffset code);

// Returns whether the calling thread is the one that runs this `single`.
bool teams_begin_single(OmpRuntime *runtime, CodeOffset code);

// omp_get_num_threads and omp_get_thread_num.
int teams_size(OmpRuntime *runtime, CodeOffset code);
int teams_thread_number(OmpRuntime *runtime);

// The task that encloses the current one at a nesting level, or NULL if there is no such level.
const OmpTask *teams_ancestor(const OmpRuntime *runtime, int level);

// omp_get_ancestor_thread_num.
int teams_ancestor_thread_number(OmpRuntime *runtime, int level);
