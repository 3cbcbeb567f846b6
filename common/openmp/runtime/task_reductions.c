#include "common/openmp/runtime/task_reductions.h"

#include <stdlib.h>
#include <string.h>

#include "common/openmp/runtime/program_heap.h"
#include "common/openmp/runtime/tasks.h"

// The layout of gcc's description.
typedef struct {
    uintptr_t count;
    uintptr_t block_bytes;
    union {
        uintptr_t alignment; // Set by the program, and replaced with `blocks` on registration.
        char *blocks;
    };
    uintptr_t unused[4];
    struct {
        char *original;
        uintptr_t offset; // Of its copy in a block.
        uintptr_t unused;
    } variables[];
} TaskReductions;

void task_reductions_register(OmpRuntime *runtime, uintptr_t *description, CodeOffset code) {
    TaskReductions *reductions = (TaskReductions *)description;
    size_t bytes = reductions->block_bytes * runtime->current->team->size;
    reductions->blocks =
        program_heap_add(runtime, aligned_alloc(reductions->alignment, bytes), bytes, 0);
    if (reductions->blocks == NULL)
        events_stop_unsupported(&runtime->observers, code, "more memory than this machine has");
    memset(reductions->blocks, 0, bytes);
    runtime->current->group->reductions = description;
}

void task_reductions_unregister(OmpRuntime *runtime, uintptr_t *description) {
    program_heap_free(runtime, ((TaskReductions *)description)->blocks);
}

// `address` is a variable, or some thread's copy of it. Returns the variable's index, or -1.
static int find_variable(const TaskReductions *reductions, int team_size, const char *address) {
    uintptr_t distance = (uintptr_t)address - (uintptr_t)reductions->blocks;
    bool is_copy = distance < reductions->block_bytes * team_size;
    for (uintptr_t i = 0; i < reductions->count; i++)
        if (is_copy ? reductions->variables[i].offset == distance % reductions->block_bytes
                    : reductions->variables[i].original == address)
            return (int)i;
    return -1;
}

void task_reductions_remap(OmpRuntime *runtime, char **address, char **original, CodeOffset code) {
    OmpTask *task = runtime->current;
    for (const OmpTaskGroup *group = task->group; group != NULL; group = group->outer) {
        const TaskReductions *reductions = (const TaskReductions *)group->reductions;
        int i = reductions ? find_variable(reductions, task->team->size, *address) : -1;
        if (i < 0)
            continue;
        *address = reductions->blocks + tasks_bind_to_thread(task) * reductions->block_bytes +
                   reductions->variables[i].offset;
        if (original != NULL)
            *original = reductions->variables[i].original;
        return;
    }
    events_stop_unsupported(&runtime->observers, code,
                            "`in_reduction` with no `task_reduction` around it");
}
