#include "grader/class/schedule/slurm_tasks_json.h"

#include <jansson.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/class/support/json_field.h"

enum { SLURM_TASKS_VERSION = 1 };

void slurm_tasks_add(SlurmTasks *tasks, const Job *job) {
    tasks->jobs = memory_grow(tasks->jobs, tasks->job_count, sizeof *job);
    tasks->jobs[tasks->job_count++] =
        (Job){.chapter = text_copy(job->chapter),
              .private_folder = job->private_folder ? text_copy(job->private_folder) : NULL,
              .file = text_copy(job->file),
              .seed = job->seed,
              .device = text_copy(job->device),
              .skip_speed = job->skip_speed,
              .record_path = text_copy(job->record_path)};
}

void slurm_tasks_free(SlurmTasks *tasks) {
    for (size_t i = 0; i < tasks->job_count; i++) {
        free((char *)tasks->jobs[i].chapter);
        free((char *)tasks->jobs[i].private_folder);
        free((char *)tasks->jobs[i].file);
        free((char *)tasks->jobs[i].device);
        free((char *)tasks->jobs[i].record_path);
    }
    free(tasks->jobs);
}

// Paths must not be escaped, so this gives NULL if one is not UTF-8.
static json_t *jobs_to_json(const SlurmTasks *tasks) {
    json_t *list = json_array();
    for (size_t i = 0; i < tasks->job_count; i++) {
        const Job *job = &tasks->jobs[i];
        json_t *object =
            json_pack("{ss ss sI ss sb ss ss*}", "chapter", job->chapter, "file", job->file, "seed",
                      (json_int_t)job->seed, "device", job->device, "skip_speed", job->skip_speed,
                      "record", job->record_path, "private", job->private_folder);
        if (json_array_append_new(list, object) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

bool slurm_tasks_save(const SlurmTasks *tasks, const char *path) {
    return value_save(json_pack("{si sI sb so}", "version", SLURM_TASKS_VERSION, "tasks",
                                (json_int_t)tasks->task_count, "allow_no_sandbox",
                                tasks->allow_no_sandbox, "jobs", jobs_to_json(tasks)),
                      path);
}

static void read_tasks(JsonField root, void *result) {
    SlurmTasks *tasks = result;
    field_check_version(&root, SLURM_TASKS_VERSION);
    JsonField count = field_required(&root, "tasks"), jobs = field_required(&root, "jobs");
    if (field_integer(count) < 1)
        field_refuse(count, "must be at least 1");
    tasks->task_count = field_integer(count);
    tasks->allow_no_sandbox = field_bool(field_required(&root, "allow_no_sandbox"));
    for (JsonField item = field_first_item(&jobs); item.value != NULL; field_next(&item)) {
        JsonField private = field_optional(&item, "private");
        slurm_tasks_add(tasks,
                        &(Job){.chapter = field_text(field_required(&item, "chapter")),
                               .private_folder = private.value != NULL ? field_text(private) : NULL,
                               .file = field_text(field_required(&item, "file")),
                               .seed = field_integer(field_required(&item, "seed")),
                               .device = field_text(field_required(&item, "device")),
                               .skip_speed = field_bool(field_required(&item, "skip_speed")),
                               .record_path = field_text(field_required(&item, "record"))});
    }
}

bool slurm_tasks_load(const char *path, SlurmTasks *tasks, Text *error) {
    *tasks = (SlurmTasks){0};
    return field_read_file(path, read_tasks, tasks, error);
}
