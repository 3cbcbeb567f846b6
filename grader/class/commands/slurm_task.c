// `grader slurm-task`: one task of the array that slurm.c submits. It grades its share of the jobs.
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/class/commands/commands.h"
#include "grader/class/commands/options.h"
#include "grader/class/ledger/record.h"
#include "grader/class/ledger/record_json.h"
#include "grader/class/schedule/job.h"
#include "grader/class/schedule/slurm_tasks_json.h"
#include "grader/class/schedule/worker_pool.h"
#include "grader/class/support/exercises.h"

static long number_from_slurm(const char *name) {
    const char *value = getenv(name);
    return value != NULL ? strtol(value, NULL, 10) : -1;
}

// An abstract socket's name is a lock for the whole node, released when its holder ends.
static bool claim_core(int core) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "threads-to-warps core %d", core);
    int lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(lock, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    close(lock);
    return false;
}

// Some clusters let a task see the whole node, and OpenMP would then start a thread for each of its
// cores. Uses as many as were allocated, preferring those that no other grading task uses.
static int limit_to_allocated_cores(void) {
    long given = number_from_slurm("SLURM_CPUS_PER_TASK");
    cpu_set_t seen, chosen;
    if (sched_getaffinity(0, sizeof seen, &seen) != 0)
        return 1;
    if (given < 1 || CPU_COUNT(&seen) <= given)
        return CPU_COUNT(&seen);
    CPU_ZERO(&chosen);
    for (int allow_shared = 0; allow_shared <= 1; allow_shared++)
        for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&chosen) < given; core++)
            if (CPU_ISSET(core, &seen) && (allow_shared || claim_core(core)))
                CPU_SET(core, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
    return given;
}

// A requeued task starts again from the beginning, and skips the jobs that it finished before.
static bool is_done(const Job *job) {
    VerdictRecord record;
    bool done = record_load(job->record_path, &record, NULL) && !record_needs_retry(&record, NULL);
    record_free(&record);
    return done;
}

static bool run_share(const char *root, const SlurmTasks *tasks, size_t task) {
    Job *jobs = memory_new(tasks->job_count / tasks->task_count + 1, sizeof *jobs);
    size_t count = 0;
    for (size_t i = task; i < tasks->job_count; i += tasks->task_count)
        if (!is_done(&tasks->jobs[i]))
            jobs[count++] = tasks->jobs[i];
    WorkerPool pool = {.workers = limit_to_allocated_cores(),
                       .context = {.root = root, .allow_no_sandbox = tasks->allow_no_sandbox},
                       .run = job_run};
    bool finished = worker_pool_run(&pool, jobs, count);
    free(jobs);
    return finished;
}

int command_slurm_task(const ExerciseList *exercises, int count, char **arguments) {
    (void)count, (void)arguments;
    long task = number_from_slurm("SLURM_ARRAY_TASK_ID");
    SlurmTasks tasks = {0};
    Text error = {0};
    bool usable = task >= 0 && slurm_tasks_load(SLURM_TASKS_FILE, &tasks, &error);
    if (!usable)
        text_add(&error,
                 "%sslurm-task is started by `grader class --slurm`, in a folder that "
                 "this node must be able to see.",
                 error.length > 0 ? " " : "");
    bool finished = usable && run_share(exercises->root, &tasks, task);
    slurm_tasks_free(&tasks);
    return options_report_error(finished ? GRADER_DONE : GRADER_REFUSED, &error);
}
