#include "grader/class/intake/submission.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"

static char *copy_or_null(const char *string) {
    return string != NULL ? text_copy(string) : NULL;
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

Submission submission_copy(const Submission *submission) {
    const Identity *identity = &submission->identity;
    Submission copy = {.identity = identity_new(identity->layout, identity->id, identity->name),
                       .feedback_prefix = copy_or_null(submission->feedback_prefix),
                       .files = memory_new(submission->file_count, sizeof(ChosenFile)),
                       .file_count = submission->file_count,
                       .ungraded_reason = copy_or_null(submission->ungraded_reason)};
    identity_set(&copy.identity.email, identity->email);
    identity_set(&copy.identity.student_id, identity->student_id);
    copy.identity.has_namesake = identity->has_namesake;
    notes_add_all(&copy.notes, &submission->notes);
    for (size_t i = 0; i < submission->file_count; i++) {
        const ChosenFile *chosen = &submission->files[i];
        copy.files[i] = (ChosenFile){.exercise = chosen->exercise,
                                     .file = submitted_file_copy(&chosen->file),
                                     .is_work = chosen->is_work};
        notes_add_all(&copy.files[i].notes, &chosen->notes);
    }
    for (size_t i = 0; i < submission->ungraded.count; i++)
        ungraded_set(&copy.ungraded, submission->ungraded.items[i].chapter,
                     submission->ungraded.items[i].reason);
    return copy;
}

void submission_free(Submission *submission) {
    for (size_t i = 0; i < submission->file_count; i++) {
        submitted_file_free(&submission->files[i].file);
        notes_free(&submission->files[i].notes);
    }
    free(submission->files);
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

void download_free(Download *download) {
    for (size_t i = 0; i < download->count; i++)
        submission_free(&download->submissions[i]);
    free(download->submissions);
    notes_free(&download->notes);
    *download = (Download){0};
}
