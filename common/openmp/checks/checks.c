#include "common/openmp/checks/checks.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/openmp/checks/count_report.h"
#include "common/openmp/checks/unset_reads.h"
#include "common/openmp/runtime/steps.h"
#include "common/openmp/support/private_memory.h"

enum { USUAL_STACK_BYTES = 8 << 20, EXIT_FAULT = 1, EXIT_NOT_CHECKED = 2 };
enum { WATCHED_STEPS_IN_A_PROFILE = 500000 }; // About a time slice for each of four threads.

// Every read and write of the program passes through checks_access. Its less common paths are
// separate functions that it calls last, so that the common paths need not save any registers.
#define NOT_INLINED __attribute__((noinline))

// Tasks that run one after another on a thread share its errno and its threadprivate variables, and
// that is not a data race. Using a threadprivate variable binds the task to the thread.
static bool is_thread_local(OmpTask *task, uintptr_t address) {
    const OmpThread *thread = task->thread;
    if (address - thread->threadprivate_start >= thread->threadprivate_bytes)
        return address == thread->errno_address;
    task->bound_thread = thread_id(thread);
    return true;
}

static inline void check_for_races(OmpChecks *checks, uintptr_t address, size_t bytes,
                                   unsigned flags, CodeOffset code, OmpTask *task) {
    if (task->is_deferred) {
        if (is_thread_local(task, address))
            return;
        flags |= ACCESS_IN_TASK;
    }
    if (task->in_atomic)
        flags |= ACCESS_ATOMIC;
    if (task->locks_held > 0)
        flags |= ACCESS_LOCKED;
    shadow_memory_access(&checks->shadow, address, bytes, flags, code, task);
}

static void check_stack_size(OmpChecks *checks, const OmpTask *task, CodeOffset code) {
    size_t bytes = task->stack_top - task->stack_low;
    if (bytes <= USUAL_STACK_BYTES || !checks->reports_large_stack)
        return;
    checks->reports_large_stack = false;
    char *summary = text_format("a thread needs %.1f MiB of stack here, and usually has 8 MiB",
                                (double)bytes / (1 << 20));
    findings_report_once(&checks->findings, code, SEVERITY_FAULT, "thread-stack", summary,
                         "Each level of a recursion uses the stack. If there is one, does it stop "
                         "for the smallest piece?\n"
                         "An array that is private, or declared inside the region, is on the stack "
                         "too. Get a large array "
                         "from malloc instead, and free it before the region ends.");
    free(summary);
}

NOT_INLINED static void access_at_new_depth(OmpChecks *checks, uintptr_t address, size_t bytes,
                                            unsigned flags, CodeOffset code, OmpTask *task) {
    check_stack_size(checks, task, code);
    check_for_races(checks, address, bytes, flags, code, task);
}

NOT_INLINED static void access_in_team(OmpChecks *checks, uintptr_t address, size_t bytes,
                                       unsigned flags, CodeOffset code, OmpTask *task) {
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (frame < task->stack_low) {
        task->stack_low = frame;
        access_at_new_depth(checks, address, bytes, flags, code, task);
    } else {
        check_for_races(checks, address, bytes, flags, code, task);
    }
}

NOT_INLINED static void count_and_access_in_team(OmpChecks *checks, uintptr_t address, size_t bytes,
                                                 unsigned flags, CodeOffset code, OmpTask *task) {
    array_counts_access(&checks->arrays, address, bytes, flags & ACCESS_WRITE, code,
                        task->charged_thread);
    access_in_team(checks, address, bytes, flags, code, task);
}

// The access has not happened yet, so the probe's state is still intact.
NOT_INLINED static void stop_at_private_access(OmpChecks *checks, CodeOffset code) {
    races_report(&checks->races);
    findings_report_once(
        &checks->findings, code, SEVERITY_FAULT, "out-of-bounds",
        "this line uses memory that belongs to the race detector, not to the program",
        "An index is far outside its array, or a pointer is invalid. If the index is a thread "
        "number, is the array as long as the team is large? The program was stopped here.");
    events_stop(&checks->runtime->observers);
}

void checks_pointer(OmpChecks *checks, const void *pointer, CodeOffset code) {
    if (private_memory_holds((uintptr_t)pointer))
        stop_at_private_access(checks, code);
}

void checks_access(OmpChecks *checks, const void *pointer, size_t bytes, unsigned flags,
                   CodeOffset code) {
    uintptr_t address = (uintptr_t)pointer;
    OmpTask *task = checks->runtime->current;
    bool has_arrays = checks->arrays.count > 0;
    if (private_memory_holds(address))
        stop_at_private_access(checks, code);
    else if (checks->ignores_accesses)
        return;
    else if (task_in_team(task) && has_arrays)
        count_and_access_in_team(checks, address, bytes, flags, code, task);
    else if (task_in_team(task))
        access_in_team(checks, address, bytes, flags, code, task);
    else if (has_arrays)
        array_counts_access(&checks->arrays, address, bytes, flags & ACCESS_WRITE, code,
                            task->charged_thread);
}

NOT_INLINED static void read_unset(OmpChecks *checks, const void *pointer, size_t bytes,
                                   CodeOffset code) {
    if (!checks->found_unset_read &&
        array_counts_find(&checks->arrays, (uintptr_t)pointer) == NULL) {
        checks->found_unset_read = true;
        unset_reads_report(&checks->findings, (uintptr_t)pointer, code);
    }
    checks_access(checks, pointer, bytes, 0, code);
}

void checks_read(OmpChecks *checks, const void *pointer, size_t bytes, CodeOffset code) {
    if (!checks->ignores_accesses && !private_memory_holds((uintptr_t)pointer) &&
        unset_reads_is_unset(pointer, bytes))
        read_unset(checks, pointer, bytes, code);
    else
        checks_access(checks, pointer, bytes, 0, code);
}

void checks_begin_case(OmpChecks *checks) {
    checks->has_cases = true;
    checks->ignores_accesses = false;
    checks->found_unset_read = false;
    work_counts_reset(&checks->work);
    array_counts_reset(&checks->arrays);
}

void checks_end_case(OmpChecks *checks) {
    steps_charge(checks->runtime);
    races_report(&checks->races);
    notes_report_pending(&checks->notes);
    if (findings_have_listener(&checks->findings))
        count_report_send(&checks->work, &checks->findings);
    array_counts_report(&checks->arrays, &checks->findings);
}

// Without a grader to give a verdict, the exit status gives it.
bool checks_end_program(OmpChecks *checks) {
    races_report(&checks->races);
    if (checks->has_cases)
        return false;
    checks_end_case(checks);
    notes_judge_program(&checks->notes);
    if (findings_have_listener(&checks->findings))
        return false;
    fflush(NULL);
    count_report_print(&checks->work);
    return checks->findings.has_fault;
}

static void on_stopping(void *observer, const OmpEvent *event) {
    (void)event;
    OmpChecks *checks = observer;
    checks_end_case(checks);
    fflush(NULL);
    _exit(checks->findings.has_fault ? EXIT_FAULT : EXIT_NOT_CHECKED);
}

static void on_time_slice_ended(void *observer, const OmpEvent *event) {
    (void)event;
    OmpChecks *checks = observer;
    if (!checks->is_profiling)
        return;
    steps_charge(checks->runtime);
    checks->ignores_accesses =
        checks->work.serial_steps + checks->work.team_steps.total > WATCHED_STEPS_IN_A_PROFILE;
}

static void on_memory_allocated(void *observer, const OmpEvent *event) {
    heap_blocks_add(observer, (HeapBlock){event->memory.start, event->memory.bytes, event->code});
}

// Data races are reported before notes and stalls, because they subscribe first.
void checks_start(OmpChecks *checks, OmpRuntime *runtime, CheckSettings settings) {
    checks->runtime = runtime;
    checks->reports_large_stack = !settings.stack_size_is_set;
    checks->is_profiling = settings.is_profiling;
    checks->findings.evidence_file = settings.evidence_file;
    checks->findings.symbols = &checks->symbols;
    work_counts_start(&checks->work, runtime);
    races_start(&checks->races, runtime, &checks->arrays, &checks->findings);
    shadow_memory_start(&checks->shadow, runtime, &checks->races, &checks->work);
    notes_start(&checks->notes, runtime, &checks->work, &checks->findings);
    stalls_start(&checks->stalls, runtime, &checks->work, &checks->findings);
    events_subscribe(&runtime->observers, OMP_MEMORY_ALLOCATED, on_memory_allocated,
                     &checks->symbols.heap);
    events_subscribe(&runtime->observers, OMP_TIME_SLICE_ENDED, on_time_slice_ended, checks);
    events_subscribe(&runtime->observers, OMP_STOPPING, on_stopping, checks);
}
