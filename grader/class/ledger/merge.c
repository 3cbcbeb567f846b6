#include "grader/class/ledger/merge.h"

#include <stdlib.h>
#include <string.h>

#include "grader/class/ledger/event_json.h"
#include "grader/class/support/string_map.h"

typedef struct {
    Ledger *ledger;
    const LedgerAssignment *assignment;
    StringList covered; // The chapters that each submission is expected to have.
    StringMap known;    // The fingerprints of the assignment's submissions and arrivals.
} Merge;

// Without assignments in the course file, a download covers only the chapters that someone in it
// worked on, or all of them if nobody worked on any.
static StringList covered_chapters(const Course *course, const StringList *chapters,
                                   const Download *download) {
    bool covers_all =
        course->assignment_count > 0 || download_count_with_work(download, chapters) == 0;
    StringList covered = {0};
    for (size_t i = 0; i < chapters->count; i++)
        if (covers_all || download_has_work(download, chapters->items[i]))
            strings_add(&covered, "%s", chapters->items[i]);
    return covered;
}

static StringMap known_events(const Ledger *ledger, const char *assignment) {
    StringMap known = {0};
    for (size_t i = 0; i < ledger->event_count; i++) {
        const Event *event = ledger->events[i];
        if ((event->kind == EVENT_SUBMISSION || event->kind == EVENT_ARRIVAL) &&
            strcmp(event->assignment, assignment) == 0)
            string_map_set(&known, event_fingerprint(event).hex, 0);
    }
    return known;
}

static void add_if_new(Merge *merge, Event *event) {
    if (string_map_has(&merge->known, event_fingerprint(event).hex))
        event_free(event);
    else
        ledger_add(merge->ledger, event);
}

static Event *describe_submission(const Merge *merge, const Submission *submission) {
    Event *event = event_new(EVENT_SUBMISSION, merge->assignment->name, NULL);
    SubmissionEvent *details = &event->submission;
    details->identity = identity_copy(&submission->identity);
    details->stamp = submission->stamp;
    details->feedback_prefix = text_copy(submission->feedback_prefix);
    details->upload_name = event_text(submission->upload_name);
    notes_add_all(&details->notes, &submission->notes);
    details->documents = documents_copy(&submission->documents);
    strings_append(&details->chapters, &merge->covered);
    for (size_t i = 0; i < merge->covered.count; i++) {
        const char *chapter = merge->covered.items[i];
        if (submission_file(submission, chapter) == NULL)
            ungraded_set(&details->ungraded, chapter,
                         submission_ungraded_reason(submission, chapter));
    }
    return event;
}

// Whether an earlier download gave the submitter this time: for `chosen`, or for any if it is NULL.
static bool had_time(const Merge *merge, const Submitter *submitter, const ChosenFile *chosen,
                     time_t when) {
    for (size_t w = 0; w < submitter->work_count; w++) {
        for (size_t i = 0; i < submitter->work[w].arrival_count; i++) {
            const Event *event = submitter->work[w].arrivals[i];
            const SubmittedFile *earlier = &event->arrival.file;
            if (earlier->submitted_at == when &&
                event->download_number < merge->ledger->download_count &&
                strcmp(event->assignment, merge->assignment->name) == 0 &&
                (chosen == NULL || (strcmp(earlier->sha256.hex, chosen->file.sha256.hex) == 0 &&
                                    strcmp(event->arrival.chapter, chosen->exercise->name) == 0)))
                return true;
        }
    }
    return false;
}

// A time belongs to the files that it first came with. If a worksheet or a file of times gives it
// for a different file too, then that list is older than the download.
static bool is_time_stale(const Merge *merge, const Submitter *submitter,
                          const ChosenFile *chosen) {
    LayoutKind layout = submitter->identity.layout;
    bool is_in_download = layout == LAYOUT_BLACKBOARD || layout == LAYOUT_GRADESCOPE;
    return chosen->file.submitted_at != 0 && !is_in_download &&
           had_time(merge, submitter, NULL, chosen->file.submitted_at) &&
           !had_time(merge, submitter, chosen, chosen->file.submitted_at);
}

// Work for other chapters is recorded too, in case the course file adds them to the assignment.
static void add_file(Merge *merge, const Submitter *submitter, const ChosenFile *chosen) {
    if (!chosen->is_work && strings_find(&merge->covered, chosen->exercise->name) < 0)
        return;
    Event *event = event_new(EVENT_ARRIVAL, merge->assignment->name, NULL);
    event->arrival = (ArrivalEvent){.submitter = text_copy(submitter->key),
                                    .chapter = event_text(chosen->exercise->name),
                                    .file = submitted_file_copy(&chosen->file),
                                    .is_work = chosen->is_work};
    notes_add_all(&event->arrival.notes, &chosen->notes);
    if (is_time_stale(merge, submitter, chosen))
        event->arrival.file.submitted_at = 0;
    add_if_new(merge, event);
}

static void add_submission(Merge *merge, const Submission *submission) {
    add_if_new(merge, describe_submission(merge, submission));
    char *key = submitter_key(&submission->identity);
    const Submitter *submitter = ledger_find_submitter(merge->ledger, key);
    free(key);
    for (size_t i = 0; i < submission->attempt_count; i++)
        add_file(merge, submitter, &submission->attempts[i]);
    for (size_t i = 0; i < submission->file_count; i++)
        add_file(merge, submitter, &submission->files[i]);
}

void merge_download(Ledger *ledger, const Course *course, const LedgerAssignment *assignment,
                    const Download *download, const char *source) {
    Event *event = event_new(EVENT_DOWNLOAD, assignment->name, NULL);
    event->download = (DownloadEvent){.source = event_text(source), .hash = download->hash};
    notes_add_all(&event->download.notes, &download->notes);
    ledger_add(ledger, event);
    Merge merge = {ledger, assignment, covered_chapters(course, &assignment->chapters, download),
                   known_events(ledger, assignment->name)};
    for (size_t i = 0; i < download->count; i++)
        add_submission(&merge, &download->submissions[i]);
    strings_free(&merge.covered);
    string_map_free(&merge.known);
}

void merge_worksheet(Ledger *ledger, const LedgerAssignment *assignment, Worksheet worksheet) {
    Event *event = event_new(EVENT_WORKSHEET, assignment->name, NULL);
    event->worksheet = assignment->worksheet;
    Sha256 stored = event_fingerprint(event);
    event->worksheet = worksheet;
    time_t latest = worksheet_latest_time(&worksheet);
    bool is_older = latest != 0 && latest < worksheet_latest_time(&assignment->worksheet);
    if (is_older || strcmp(event_fingerprint(event).hex, stored.hex) == 0)
        event_free(event);
    else
        ledger_add(ledger, event);
}
