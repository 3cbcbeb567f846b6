// Slurm's word is never taken for what was graded: an array can be cancelled, or lose a node, and
// still look finished. Tasks leave records, we count them, and whatever is missing goes in again.
#include "grader/class/slurm.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/sha256.h"
#include "grader/class/json.h"
#include "grader/class/progress.h"

enum {
    JOBS_A_TASK = 4,
    MOST_TASKS = 1000, // Slurm's usual limit on an array.
    MOST_CORES = 4,
    FRUITLESS_ARRAYS = 3, // In a row, before we give up.
    SILENT_POLLS = 12,    // Likewise, when squeue does not answer.
    SLOWEST_POLL_S = 10,
};

typedef struct {
    const Slurm *slurm;
    const Job *jobs;
    size_t count;
    bool *collected;
    size_t missing;
    char *folder;
    char *name; // Of our arrays. It follows from the folder, so that a later run can find them.
    Progress progress;
} Batch;

// Where a task leaves a job's record. Only this process writes among the results.
static char *delivery_path(const Batch *batch, const Job *job) {
    Sha256 digest = sha256_of_string(job->record_path);
    return text_format("%s/%s.json", batch->folder, digest.hex);
}

static bool save(Batch *batch, size_t index, json_t *record) {
    if (!job_save(&batch->jobs[index], record)) {
        fprintf(stderr, "\ngrader: cannot write %s: %s\n", batch->jobs[index].record_path,
                strerror(errno));
        return false;
    }
    batch->collected[index] = true;
    batch->missing--;
    return true;
}

static bool collect(Batch *batch) {
    bool saved = true;
    for (size_t i = 0; i < batch->count && saved; i++) {
        if (batch->collected[i])
            continue;
        char *path = delivery_path(batch, &batch->jobs[i]);
        json_t *record = json_load_file(path, 0, NULL);
        if (record != NULL)
            saved = save(batch, i, record);
        free(path);
    }
    return saved;
}

// Slurm holds a task that failed to launch, and it would then stay in the queue for ever.
static void cancel_stuck_tasks(const char *queue) {
    for (const char *line = queue; (line = strstr(line, "task ")) != NULL; line++) {
        char task[64], reason[128];
        if (sscanf(line, "task %63s %127[^\n]", task, reason) == 2 &&
            strstr(reason, "requeued held") != NULL) {
            StringList command = {0};
            strings_add(&command, "scancel");
            strings_add(&command, "%s", task);
            command_run(&command, NULL);
            strings_free(&command);
        }
    }
}

// How many of our tasks are waiting or running, or -1 with the reason in `said`.
static int count_queued(const Batch *batch, Text *said) {
    StringList command = {0};
    strings_split(&command, "squeue --noheader --array --all");
    strings_add(&command, "--format=task %%i %%r");
    strings_add(&command, "--name=%s", batch->name);
    strings_add(&command, "--user=%u", getuid());
    int code = command_run(&command, said);
    strings_free(&command);
    if (code == 127)
        text_add(said, "squeue was not found. Use --slurm where Slurm's commands work.\n");
    if (code != 0)
        return -1;
    int queued = 0;
    for (const char *line = text_chars(said); (line = strstr(line, "task ")) != NULL; line++)
        queued++;
    cancel_stuck_tasks(text_chars(said));
    return queued;
}

// Collects records until none of our tasks is in the queue.
static bool await_array(Batch *batch, int patience) {
    for (int polls = 0, silent = 0;; polls++) {
        Text said = {0};
        int queued = count_queued(batch, &said);
        silent = queued < 0 ? silent + 1 : 0;
        if (silent >= patience)
            fprintf(stderr, "\ngrader: Slurm does not answer: %s", text_chars(&said));
        text_free(&said);
        if (silent >= patience || !collect(batch))
            return false;
        progress_show(&batch->progress, batch->count - batch->missing);
        if (queued == 0)
            return true;
        sleep(polls / 10 < SLOWEST_POLL_S ? 1 + polls / 10 : SLOWEST_POLL_S);
    }
}

static bool write_in_folder(const Batch *batch, const char *name, const char *text) {
    char *path = text_format("%s/%s", batch->folder, name);
    bool written = text != NULL && file_write(path, text, strlen(text));
    if (!written)
        fprintf(stderr, "\ngrader: cannot write %s: %s\n", path, strerror(errno));
    free(path);
    return written;
}

static bool write_list(const Batch *batch, size_t tasks) {
    json_t *list = json_pack("{si sI sb}", "version", SLURM_LIST_VERSION, "tasks",
                             (json_int_t)tasks, "allow_no_sandbox", batch->slurm->allow_no_sandbox);
    bool whole = true;
    for (size_t i = 0; i < batch->count; i++) {
        const Job *job = &batch->jobs[i];
        if (batch->collected[i])
            continue;
        char *record = delivery_path(batch, job);
        whole &= 0 == json_array_append_new(
                          field_list(list, "jobs"),
                          json_pack("{ss ss sI ss? sb ss}", "chapter", job->chapter, "file",
                                    job->file, "seed", (json_int_t)job->seed, "device", job->device,
                                    "skip_speed", job->skip_speed, "record", record));
        free(record);
    }
    char *text = whole ? json_dumps(list, JSON_STYLE) : NULL;
    errno = EILSEQ; // The one way to fail so far: a path that is not UTF-8.
    bool written = write_in_folder(batch, SLURM_LIST, text);
    free(text);
    json_decref(list);
    return written;
}

// A few cores for OpenMP, but no more than the largest node has.
static long cores_to_ask_for(void) {
    StringList command = {0};
    Text said = {0};
    strings_split(&command, "sinfo --noheader --exact --sort=-c --format=%c");
    long cores = command_run(&command, &said) == 0 ? strtol(text_chars(&said), NULL, 10) : 0;
    strings_free(&command);
    text_free(&said);
    return cores > 0 && cores < MOST_CORES ? cores : MOST_CORES;
}

static StringList sbatch_command(const Batch *batch, size_t tasks) {
    StringList command = {0};
    strings_split(&command, "sbatch --parsable --requeue --ntasks=1 --open-mode=append "
                            "--output=task-%A-%a.log");
    strings_add(&command, "--cpus-per-task=%ld", cores_to_ask_for());
    const StringList *options = batch->slurm->options;
    bool names_gpu = false;
    for (size_t i = 0; i < options->count; i++) {
        strings_add(&command, "%s", options->items[i]);
        names_gpu |= strstr(options->items[i], "--gpus") || strstr(options->items[i], "--gres");
    }
    if (!names_gpu && batch->jobs[0].device != NULL && strcmp(batch->jobs[0].device, "gpu") == 0)
        strings_add(&command, "--gres=gpu:1");
    // We rely on these three, so they come last.
    strings_add(&command, "--array=0-%zu", tasks - 1);
    strings_add(&command, "--job-name=%s", batch->name);
    strings_add(&command, "--chdir=%s", batch->folder);
    strings_add(&command, "%s/task.sh", batch->folder);
    char *self = realpath("/proc/self/exe", NULL);
    strings_add(&command, "%s", self != NULL ? self : "grader");
    free(self);
    return command;
}

static bool submit(const Batch *batch, size_t jobs_a_task) {
    size_t tasks = (batch->missing + jobs_a_task - 1) / jobs_a_task;
    tasks = tasks < MOST_TASKS ? tasks : MOST_TASKS;
    if (!write_list(batch, tasks) ||
        !write_in_folder(batch, "task.sh", "#!/bin/sh\nexec \"$1\" slurm-task\n"))
        return false;
    StringList command = sbatch_command(batch, tasks);
    Text said = {0};
    bool submitted = command_run(&command, &said) == 0;
    if (submitted)
        fprintf(stderr,
                "Submitted %zu files to Slurm as %zu tasks named %s. If this command is "
                "interrupted they go on, and running it again collects them.\n",
                batch->missing, tasks, batch->name);
    else
        fprintf(stderr, "grader: sbatch refused the array. Pass it options with --sbatch.\n%s",
                text_chars(&said));
    text_free(&said);
    strings_free(&command);
    return submitted;
}

static bool give_up_on_rest(Batch *batch) {
    char *why = text_format("Slurm ran no task for it to the end, in %d tries (logs are in %s)",
                            FRUITLESS_ARRAYS, batch->folder);
    bool saved = true;
    for (size_t i = 0; i < batch->count && saved; i++) {
        char *delivery = delivery_path(batch, &batch->jobs[i]);
        unlink(delivery); // The folder stays for its logs, and must not answer the next attempt.
        free(delivery);
        if (!batch->collected[i])
            saved = save(batch, i, job_failure(&batch->jobs[i], "machine", why));
    }
    progress_show(&batch->progress, batch->count);
    free(why);
    return saved;
}

static bool run_arrays(Batch *batch) {
    if (!await_array(batch, 1))
        return false;
    // After the first array each file has a task to itself, so that one that brings its task down
    // takes no other with it.
    for (int arrays = 0, fruitless = 0; batch->missing > 0; arrays++) {
        if (fruitless == FRUITLESS_ARRAYS)
            return give_up_on_rest(batch);
        size_t missing_before = batch->missing;
        if (!submit(batch, arrays == 0 ? JOBS_A_TASK : 1) || !await_array(batch, SILENT_POLLS))
            return false;
        fruitless = batch->missing == missing_before ? fruitless + 1 : 0;
    }
    folder_remove(batch->folder);
    return true;
}

bool slurm_run(const Slurm *slurm, const Job *jobs, size_t count) {
    if (count == 0)
        return true;
    Batch batch = {.slurm = slurm, .jobs = jobs, .count = count, .missing = count};
    batch.folder = text_format("%s/slurm", slurm->folder);
    batch.name = text_format("grader-%.12s", sha256_of_string(batch.folder).hex);
    batch.collected = memory_new(count, sizeof *batch.collected);
    batch.progress = progress_start(count);
    folder_make(batch.folder); // A failure shows when the list is written.
    bool finished = run_arrays(&batch);
    free(batch.collected);
    free(batch.name);
    free(batch.folder);
    return finished;
}
