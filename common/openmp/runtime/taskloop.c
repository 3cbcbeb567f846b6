#include "common/openmp/runtime/taskloop.h"

#include "common/openmp/runtime/task_reductions.h"

static void run_tasks(OmpRuntime *runtime, TaskDescription task, LoopRange range, unsigned flags,
                      uint64_t clause) {
    uint64_t tasks = clause > 0 ? clause : (uint64_t)runtime->current->team->size;
    bool by_grainsize = flags & TASK_GRAINSIZE && clause > 0;
    if (by_grainsize)
        tasks = range.count > clause ? range.count / clause : 1;
    for (uint64_t i = 0, done = 0; done < range.count; i++) {
        uint64_t size = range.count / tasks + (i < range.count % tasks);
        if (by_grainsize && flags & TASK_STRICT)
            size = clause < range.count - done ? clause : range.count - done;
        uint64_t first = range.start + done * range.step;
        task.bounds = (uint64_t[]){first, first + size * range.step};
        tasks_run(runtime, &task);
        done += size;
    }
}

void taskloop_run(OmpRuntime *runtime, TaskDescription task, LoopRange range, unsigned flags,
                  uint64_t clause) {
    task.deferred = flags & TASK_IF;
    task.is_final = flags & TASK_FINAL;
    if (!(flags & TASK_NOGROUP))
        tasks_begin_group(runtime);
    if (flags & TASK_REDUCTION) // In the task's data, the description follows the two bounds.
        task_reductions_register(runtime, ((uintptr_t **)task.data)[2], task.code);
    run_tasks(runtime, task, range, flags, clause);
    if (!(flags & TASK_NOGROUP))
        tasks_end_group(runtime);
}
