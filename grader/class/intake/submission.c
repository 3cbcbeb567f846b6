#include "grader/class/intake/submission.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"
#include "grader/class/support/string_map.h"

static char *copy_or_null(const char *string) {
    return string != NULL ? text_copy(string) : NULL;
}

int stamp_compare(SubmissionStamp a, SubmissionStamp b) {
    if (a.submitted_at != 0 && b.submitted_at != 0 && a.submitted_at != b.submitted_at)
        return a.submitted_at > b.submitted_at ? 1 : -1;
    if (a.attachment != 0 && b.attachment != 0 && a.attachment != b.attachment)
        return a.attachment > b.attachment ? 1 : -1;
    return 0;
}

SubmissionStamp stamp_latest(SubmissionStamp a, SubmissionStamp b) {
    return (SubmissionStamp){a.submitted_at > b.submitted_at ? a.submitted_at : b.submitted_at,
                             a.attachment > b.attachment ? a.attachment : b.attachment};
}

SubmittedFile submitted_file_copy(const SubmittedFile *file) {
    SubmittedFile copy = *file;
    copy.path = text_copy(file->path);
    copy.unreadable_time = copy_or_null(file->unreadable_time);
    copy.team = copy_or_null(file->team);
    return copy;
}

void submitted_file_free(SubmittedFile *file) {
    free(file->path);
    free(file->unreadable_time);
    free(file->team);
    *file = (SubmittedFile){0};
}

static UngradedChapter *find_ungraded(const UngradedChapters *list, const char *chapter) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].chapter, chapter) == 0)
            return &list->items[i];
    return NULL;
}

const char *ungraded_get(const UngradedChapters *list, const char *chapter) {
    const UngradedChapter *found = find_ungraded(list, chapter);
    return found != NULL ? found->reason : NULL;
}

void ungraded_set(UngradedChapters *list, const char *chapter, const char *reason) {
    UngradedChapter *old = find_ungraded(list, chapter);
    if (old != NULL) {
        free(old->chapter);
        free(old->reason);
        *old = list->items[--list->count];
    }
    if (reason != NULL) {
        list->items = memory_grow(list->items, list->count, sizeof *list->items);
        list->items[list->count++] = (UngradedChapter){text_copy(chapter), escape_text(reason)};
    }
}

void ungraded_free(UngradedChapters *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].chapter);
        free(list->items[i].reason);
    }
    free(list->items);
}

const ChosenFile *submission_file(const Submission *submission, const char *chapter) {
    for (size_t i = 0; i < submission->file_count; i++)
        if (strcmp(submission->files[i].exercise->name, chapter) == 0)
            return &submission->files[i];
    return NULL;
}

const char *submission_ungraded_reason(const Submission *submission, const char *chapter) {
    const char *reason = ungraded_get(&submission->ungraded, chapter);
    return reason != NULL ? reason : submission->ungraded_reason;
}

void submission_set_time(Submission *submission, time_t submitted_at) {
    submission->stamp.submitted_at = submitted_at;
    for (size_t i = 0; i < submission->file_count; i++)
        submission->files[i].file.submitted_at = submitted_at;
}

static ChosenFile *copy_files(const ChosenFile *files, size_t count) {
    ChosenFile *copies = memory_new(count, sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        copies[i] = (ChosenFile){.exercise = files[i].exercise,
                                 .file = submitted_file_copy(&files[i].file),
                                 .is_work = files[i].is_work};
        notes_add_all(&copies[i].notes, &files[i].notes);
    }
    return copies;
}

static void free_files(ChosenFile *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        submitted_file_free(&files[i].file);
        notes_free(&files[i].notes);
    }
    free(files);
}

Submission submission_copy(const Submission *submission) {
    Submission copy = {.identity = identity_copy(&submission->identity),
                       .feedback_prefix = copy_or_null(submission->feedback_prefix),
                       .upload_name = copy_or_null(submission->upload_name),
                       .stamp = submission->stamp,
                       .attempts = copy_files(submission->attempts, submission->attempt_count),
                       .attempt_count = submission->attempt_count,
                       .files = copy_files(submission->files, submission->file_count),
                       .file_count = submission->file_count,
                       .documents = documents_copy(&submission->documents),
                       .ungraded_reason = copy_or_null(submission->ungraded_reason)};
    notes_add_all(&copy.notes, &submission->notes);
    for (size_t i = 0; i < submission->ungraded.count; i++)
        ungraded_set(&copy.ungraded, submission->ungraded.items[i].chapter,
                     submission->ungraded.items[i].reason);
    return copy;
}

void submission_free(Submission *submission) {
    free_files(submission->files, submission->file_count);
    free_files(submission->attempts, submission->attempt_count);
    documents_free(&submission->documents);
    free(submission->upload_name);
    identity_free(&submission->identity);
    notes_free(&submission->notes);
    ungraded_free(&submission->ungraded);
    free(submission->feedback_prefix);
    free(submission->ungraded_reason);
    *submission = (Submission){0};
}

void download_add(Download *download, Submission submission) {
    download->submissions = memory_grow(download->submissions, download->count, sizeof submission);
    download->submissions[download->count++] = submission;
}

static bool has_work(const Submission *submission, const char *chapter) {
    const ChosenFile *chosen = submission_file(submission, chapter);
    return chosen != NULL && chosen->is_work;
}

bool download_has_work(const Download *download, const char *chapter) {
    for (size_t i = 0; i < download->count; i++)
        if (has_work(&download->submissions[i], chapter))
            return true;
    return false;
}

size_t download_count_with_work(const Download *download, const StringList *chapters) {
    size_t count = 0;
    for (size_t i = 0; i < download->count; i++) {
        bool any = false;
        for (size_t c = 0; c < chapters->count; c++)
            any |= has_work(&download->submissions[i], chapters->items[c]);
        count += any;
    }
    return count;
}

void download_mark_namesakes(Download *download) {
    StringMap index_by_name = {0};
    for (size_t i = 0; i < download->count; i++) {
        Identity *identity = &download->submissions[i].identity;
        char *name = name_normalise(identity->name);
        long earlier = string_map_get(&index_by_name, name);
        Identity *other =
            earlier != STRING_MAP_ABSENT ? &download->submissions[earlier].identity : NULL;
        if (other != NULL && strcmp(other->id, identity->id) != 0)
            other->has_namesake = identity->has_namesake = true;
        string_map_set(&index_by_name, name, (long)i);
        free(name);
    }
    string_map_free(&index_by_name);
}

void download_free(Download *download) {
    for (size_t i = 0; i < download->count; i++)
        submission_free(&download->submissions[i]);
    free(download->submissions);
    notes_free(&download->notes);
    *download = (Download){0};
}
