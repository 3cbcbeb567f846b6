#include "common/openmp/runtime/tasks.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/openmp/runtime/program_heap.h"
#include "common/openmp/runtime/scheduler.h"
#include "common/openmp/runtime/steps.h"
#include "common/openmp/support/private_memory.h"

enum { DEPEND_IN = 1 };

// The finished tasks that named one address in a depend clause.
typedef struct {
    OmpVectorClock writers, readers;
} TaskDependence;

typedef void DependenceVisitor(OmpRuntime *runtime, TaskDependence *dependence, bool writes);

static void wait_for(OmpRuntime *runtime, TaskDependence *dependence, bool writes) {
    task_acquire(runtime, &dependence->writers);
    if (writes)
        task_acquire(runtime, &dependence->readers);
}

static void fulfil(OmpRuntime *runtime, TaskDependence *dependence, bool writes) {
    vector_clock_join(writes ? &dependence->writers : &dependence->readers,
                      &runtime->current->clock);
}

// gcc's list is {total, writers, addresses...}, or else
// {0, total, writers, mutexinoutsets, readers, addresses..., pointers to {address, kind}...}.
static void each_dependence(OmpRuntime *runtime, OmpTask *creator, void **list,
                            DependenceVisitor *visit) {
    if (list == NULL)
        return;
    const uintptr_t *counts = (const uintptr_t *)list;
    bool is_short = counts[0] != 0;
    size_t total = is_short ? counts[0] : counts[1];
    if (total == 0)
        return;
    size_t writers = is_short ? counts[1] : counts[2] + counts[3];
    size_t plain = is_short ? total : writers + counts[4];
    void **items = list + (is_short ? 2 : 5);
    for (size_t i = 0; i < total; i++) {
        const uintptr_t *object = items[i];
        uintptr_t address = i < plain ? (uintptr_t)items[i] : object[0];
        bool writes = i < plain ? i < writers : object[1] != DEPEND_IN;
        visit(runtime, address_map_get(&creator->dependences, address, sizeof(TaskDependence)),
              writes);
    }
}

void tasks_free_contents(OmpTask *task) {
    for (size_t i = 0; i < task->dependences.capacity; i++) {
        TaskDependence *dependence = task->dependences.entries[i].item;
        if (dependence != NULL) {
            vector_clock_free(&dependence->writers);
            vector_clock_free(&dependence->readers);
        }
    }
    address_map_free(&task->dependences);
    vector_clock_free(&task->clock);
    vector_clock_free(&task->at_last_flush);
    vector_clock_free(&task->seen_by_atomics);
    vector_clock_free(&task->finished_children);
}

// An explicit task really runs on its creator's thread. It may report the number of the thread that
// its work is charged to, if that thread is idle and the program has no threadprivate variable,
// whose value would belong to the wrong thread.
int tasks_bind_to_thread(OmpTask *task) {
    const OmpTeam *team = task->team;
    if (task->bound_thread != 0 || team->size == 1)
        return task->number;
    if (team->active_level == 1 && team->members[task->charged_thread].idle &&
        task->thread->threadprivate_bytes == 0)
        task->number = task->charged_thread;
    task->bound_thread = thread_id(team->members[task->number].thread);
    return task->number;
}

static void make_concurrent(const OmpRuntime *runtime, OmpTask *task, const OmpTask *creator) {
    const OmpTeam *team = task->team;
    task->is_deferred = true;
    task->charged_thread =
        team->active_level == 1 ? steps_least_busy_thread(runtime, team) : creator->charged_thread;
    for (int number = 0; number < team->size; number++)
        if (team->members[number].thread == task->thread)
            task->number = number;
}

static void make_part_of_creator(OmpTask *task, const OmpTask *creator) {
    vector_clock_join(&task->clock, &creator->clock);
    task->slot = creator->slot;
    task->charged_thread = creator->charged_thread;
    task->bound_thread = creator->bound_thread;
    task->is_deferred = creator->is_deferred;
    task->locks_held = creator->locks_held;
    task->lock_code = creator->lock_code;
}

// Returns whether the task is concurrent with its creator, which is the current task.
static bool prepare(OmpRuntime *runtime, OmpTask *task, const TaskDescription *description) {
    const OmpTask *creator = runtime->current;
    *task = (OmpTask){.team = creator->team,
                      .thread = creator->thread,
                      .number = creator->number,
                      .wanted_threads = creator->wanted_threads,
                      .slot = -1,
                      .is_explicit = true,
                      .is_final = creator->is_final || description->is_final,
                      .group = creator->group};
    task_release(runtime, &task->clock);
    if (description->deferred && !creator->is_final && creator->team->size > 1) {
        events_announce(&runtime->observers,
                        (OmpEvent){.kind = OMP_TASK_DEFERRED, .code = description->code});
        task->slot = clock_slots_take(&runtime->clock_slots, &task->clock, true);
    }
    bool is_concurrent = task->slot >= 0;
    if (is_concurrent)
        make_concurrent(runtime, task, creator);
    else
        make_part_of_creator(task, creator);
    return is_concurrent;
}

static void finish(OmpRuntime *runtime, OmpTask *creator, void **depends, bool is_concurrent) {
    OmpTask *task = runtime->current;
    steps_charge(runtime);
    each_dependence(runtime, creator, depends, fulfil);
    vector_clock_join(&creator->finished_children, &task->clock);
    vector_clock_join(&task->team->arrivals, &task->clock);
    if (task->group != NULL)
        vector_clock_join(&task->group->finished_tasks, &task->clock);
    task_switch_to(runtime, creator);
    if (is_concurrent) {
        clock_slots_release(&runtime->clock_slots, &task->clock, task->slot);
    } else {
        task_acquire(runtime, &task->clock);
        task_release(runtime, &task->clock); // Gives the creator's next access a later time.
    }
    // The next task will use the same stack addresses, which is not a data race.
    program_memory_reused(runtime, task->stack_low, task->stack_top - task->stack_low);
    tasks_free_contents(task);
    private_free(task);
}

static char *copy_data(const TaskDescription *description, char *block) {
    char *data = block + -(uintptr_t)block % description->alignment;
    if (description->copy != NULL)
        description->copy(data, description->data);
    else if (description->bytes > 0)
        memcpy(data, description->data, description->bytes);
    if (description->bounds != NULL)
        memcpy(data, description->bounds, 2 * sizeof *description->bounds);
    return data;
}

void tasks_run(OmpRuntime *runtime, const TaskDescription *description) {
    OmpTask *creator = runtime->current;
    if (!creator->is_deferred && creator->polls == 0)
        scheduler_poll(runtime); // Lets threads with nothing to do reach their barrier.
    size_t block_bytes = description->bytes + description->alignment;
    char *block = memory_new(1, block_bytes);
    program_memory_reused(runtime, (uintptr_t)block, block_bytes);
    char *data = copy_data(description, block);
    OmpTask *task = private_new(1, sizeof *task);
    bool is_concurrent = prepare(runtime, task, description);
    task->stack_top = task->stack_low = (uintptr_t)__builtin_frame_address(0);
    task_switch_to(runtime, task);
    each_dependence(runtime, creator, description->depends, wait_for);
    description->body(data);
    finish(runtime, creator, description->depends, is_concurrent);
    program_heap_free(runtime, block);
}

void tasks_wait_for_children(OmpRuntime *runtime) {
    task_acquire(runtime, &runtime->current->finished_children);
}

void tasks_wait_for_dependences(OmpRuntime *runtime, void **depends) {
    each_dependence(runtime, runtime->current, depends, wait_for);
}

void tasks_begin_group(OmpRuntime *runtime) {
    OmpTaskGroup *group = private_new(1, sizeof *group);
    group->outer = runtime->current->group;
    runtime->current->group = group;
}

void tasks_end_group(OmpRuntime *runtime) {
    OmpTaskGroup *group = runtime->current->group;
    task_acquire(runtime, &group->finished_tasks);
    runtime->current->group = group->outer;
    vector_clock_free(&group->finished_tasks);
    private_free(group);
}
