#include "grader/class/schedule/pending_jobs.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/base/sha256.h"
#include "grader/class/intake/submission.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/record.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/string_map.h"

typedef struct {
    ResultsStore *store;
    const Course *course;
    PendingJobs pending;
    StringMap queued_keys;
    Text *error;
} JobSearch;

typedef enum { RECORD_NEEDED, RECORD_COMPLETE, RECORD_UNGRADABLE } RecordState;

// Results folders store these keys, so the formula must not change.
static Sha256 record_key(const Job *job, const Exercise *exercise, const SubmittedFile *file) {
    char *all =
        text_format("%s %s %s %llu %s %d", exercise->name, exercise->revision.hex, file->sha256.hex,
                    (unsigned long long)job->seed, job->device, job->skip_speed);
    Sha256 key = sha256_of_string(all);
    free(all);
    return key;
}

static RecordState record_state(const JobSearch *search, const Sha256 *key) {
    const double *weights = search->course->scoring.weights;
    VerdictRecord record;
    if (!store_load_record(search->store, key, &record, search->error))
        return RECORD_NEEDED;
    RecordState state = record_is_complete(&record, weights)   ? RECORD_COMPLETE
                        : record_needs_retry(&record, weights) ? RECORD_NEEDED
                                                               : RECORD_UNGRADABLE;
    record_free(&record);
    return state;
}

static void queue_job(JobSearch *search, Job job, const FileVersion *version) {
    if (string_map_has(&search->queued_keys, version->record_key.hex))
        return;
    string_map_set(&search->queued_keys, version->record_key.hex, 0);
    job.file = store_file_path(search->store, &version->file);
    job.record_path = store_record_path(search->store, version->record_key.hex);
    PendingJobs *pending = &search->pending;
    pending->jobs = memory_grow(pending->jobs, pending->count, sizeof job);
    pending->jobs[pending->count++] = job;
}

static void check_work(JobSearch *search, const Exercise *exercise, ChapterWork *work) {
    const Course *course = search->course;
    Job job = {.chapter = exercise->name,
               .private_folder = exercise->private_folder,
               .seed = store_seed(search->store, course),
               .device = course->scoring.device};
    // A record that includes speed is usable even if speed has no weight, so it is tried first.
    Sha256 key = record_key(&job, exercise, &work->latest.file);
    RecordState state = record_state(search, &key);
    if (state != RECORD_COMPLETE && course->scoring.weights[CRITERION_SPEED] == 0) {
        job.skip_speed = true;
        key = record_key(&job, exercise, &work->latest.file);
        state = record_state(search, &key);
    }
    work->latest.record_key = key;
    search->pending.file_count++;
    if (state == RECORD_COMPLETE)
        work_mark_graded(work);
    else if (state == RECORD_NEEDED)
        queue_job(search, job, &work->latest);
}

PendingJobs pending_jobs_find(ResultsStore *store, const Course *course, Text *error) {
    JobSearch search = {.store = store, .course = course, .error = error};
    for (size_t i = 0; i < store->ledger.submitter_count; i++) {
        const Submitter *submitter = &store->ledger.submitters[i];
        for (size_t w = 0; w < submitter->work_count; w++) {
            ChapterWork *work = &submitter->work[w];
            const Exercise *exercise = exercises_find(store->exercises, work->chapter);
            if (exercise != NULL && ledger_has_chapter(&store->ledger, work->chapter))
                check_work(&search, exercise, work);
        }
    }
    string_map_free(&search.queued_keys);
    return search.pending;
}

void pending_jobs_free(PendingJobs *pending) {
    for (size_t i = 0; i < pending->count; i++) {
        free((char *)pending->jobs[i].file);
        free((char *)pending->jobs[i].record_path);
    }
    free(pending->jobs);
    *pending = (PendingJobs){0};
}
