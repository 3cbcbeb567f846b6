#include "grader/class/schedule/pending_jobs.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/class/policy/gradebook_build.h"

bool pending_jobs_add(PendingJobs *pending, const ResultsStore *store, const Grading *grading,
                      Sha256 key) {
    if (string_map_has(&pending->keys, key.hex))
        return false;
    string_map_set(&pending->keys, key.hex, 0);
    pending->jobs = memory_grow(pending->jobs, pending->count, sizeof(Job));
    pending->jobs[pending->count++] = (Job){.chapter = grading->exercise->name,
                                            .private_folder = grading->exercise->private_folder,
                                            .file = store_file_path(store, &grading->file),
                                            .seed = grading->seed,
                                            .device = grading->device,
                                            .skip_speed = grading->skips_speed,
                                            .record_path = store_record_path(store, key.hex)};
    return true;
}

typedef struct {
    ResultsStore *store;
    Gradebook book;
    PendingJobs pending;
    StringMap recorded; // A set of the keys that have just become verdicts.
} JobSearch;

static void check_file(JobSearch *search, size_t chapter, const FileVersion *version) {
    const LedgerAssignment *owner = gradebook_owner(&search->book, chapter);
    const FileVerdict *verdict = &version->verdict;
    search->pending.file_count += version->needs_verdict;
    if (verdict->status == VERDICT_STANDS || owner->closed != NULL)
        return;
    Grading grading = grading_of(search->store, search->book.course, owner,
                                 search->book.chapters[chapter]->name, version->file.sha256);
    if (verdict->status == VERDICT_NEEDED && version->needs_verdict) {
        pending_jobs_add(&search->pending, search->store, &grading,
                         grading_record_key(search->store, &grading));
    } else if (verdict->status == VERDICT_UNRECORDED &&
               !string_map_has(&search->recorded, verdict->record.hex)) {
        string_map_set(&search->recorded, verdict->record.hex, 0);
        verdicts_add(search->store, &grading, verdict->record, false);
    }
}

PendingJobs pending_jobs_find(ResultsStore *store, const Course *course, Text *error) {
    JobSearch search = {.store = store};
    bool valid = gradebook_build(&search.book, store, course, error);
    for (size_t i = 0; valid && i < search.book.student_count; i++) {
        for (size_t c = 0; c < search.book.chapter_count; c++) {
            const FileVersions *versions = &search.book.sorted[i]->grades[c].versions;
            for (size_t v = 0; v < versions->count; v++)
                check_file(&search, c, &versions->items[v]);
        }
    }
    gradebook_free(&search.book);
    string_map_free(&search.recorded);
    return search.pending;
}

void pending_jobs_free(PendingJobs *pending) {
    for (size_t i = 0; i < pending->count; i++) {
        free((char *)pending->jobs[i].file);
        free((char *)pending->jobs[i].record_path);
    }
    free(pending->jobs);
    string_map_free(&pending->keys);
    *pending = (PendingJobs){0};
}
