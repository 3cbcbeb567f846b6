#include "grader/class/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/json.h"
#include "grader/class/score.h"
#include "grader/class/syllabus.h"

static Sha256 key_of(const Job *job, const Exercise *exercise, const json_t *file) {
    char *all = text_format("%s %s %s %llu %s %d", exercise->name, exercise->edition.hex,
                            field_text(file, "sha256"), (unsigned long long)job->seed, job->device,
                            job->skip_speed);
    Sha256 key = sha256_of_string(all);
    free(all);
    return key;
}

typedef enum { TO_GRADE, WHOLE, CANNOT_BE_GRADED } Standing;

static Standing standing_of(const Store *store, const Course *course, const Sha256 *key) {
    json_t *record = store_record(store, key->hex);
    Standing standing = score_of(record, course).not_graded == 0             ? WHOLE
                        : !strcmp(field_text(record, "fault"), "submission") ? CANNOT_BE_GRADED
                                                                             : TO_GRADE;
    json_decref(record);
    return standing;
}

static void mark_graded(json_t *file) {
    json_t *graded = json_copy(file);
    static const char *const dropped[] = {"graded", "notes", "is_work", "arrival"};
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        json_object_del(graded, dropped[i]);
    json_object_set_new(file, "graded", graded);
}

static void consider(Backlog *backlog, json_t *queued, const Store *store, const Course *course,
                     const Exercise *exercise, json_t *file) {
    Job job = {.chapter = exercise->name,
               .seed = store_seed(store, course),
               .device = course->scoring.device};
    Sha256 key = key_of(&job, exercise, file);
    Standing standing = standing_of(store, course, &key);
    if (standing != WHOLE && course->scoring.weights[CRITERION_SPEED] == 0) {
        job.skip_speed = true; // A verdict with speed would have served as well.
        key = key_of(&job, exercise, file);
        standing = standing_of(store, course, &key);
    }
    field_set_text(file, "record", key.hex);
    backlog->file_count++;
    if (standing == WHOLE)
        mark_graded(file);
    if (standing != TO_GRADE || json_object_get(queued, key.hex) != NULL)
        return;
    json_object_set_new(queued, key.hex, json_true());
    job.file = store_file_path(store, file);
    job.record_path = store_record_path(store, key.hex);
    backlog->jobs = memory_grow(backlog->jobs, backlog->count, sizeof job);
    backlog->jobs[backlog->count++] = job;
}

Backlog backlog_find(Store *store, const Course *course) {
    Backlog backlog = {0};
    json_t *queued = json_object(), *sender, *file;
    const char *key, *chapter;
    json_object_foreach(json_object_get(store->ledger, "senders"), key, sender)
        json_object_foreach(json_object_get(sender, "files"), chapter, file)
            if (store_has_chapter(store, chapter) && syllabus_find(chapter) != NULL)
                consider(&backlog, queued, store, course, syllabus_find(chapter), file);
    json_decref(queued);
    return backlog;
}

void backlog_free(Backlog *backlog) {
    for (size_t i = 0; i < backlog->count; i++) {
        free((char *)backlog->jobs[i].file);
        free((char *)backlog->jobs[i].record_path);
    }
    free(backlog->jobs);
    *backlog = (Backlog){0};
}
