#include "grader/class/ledger/event.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"

char *event_text(const char *string) {
    return string != NULL ? escape_text(string) : NULL;
}

Event *event_new(EventKind kind, const char *assignment, const char *reason) {
    Event *event = memory_new(1, sizeof *event);
    event->kind = kind;
    event->assignment = event_text(assignment);
    event->reason = event_text(reason);
    return event;
}

static void free_submission(SubmissionEvent *submission) {
    identity_free(&submission->identity);
    free(submission->feedback_prefix);
    free(submission->upload_name);
    notes_free(&submission->notes);
    strings_free(&submission->chapters);
    ungraded_free(&submission->ungraded);
    documents_free(&submission->documents);
}

static void free_details(Event *event) {
    switch (event->kind) {
    case EVENT_ASSIGNMENT:
        strings_free(&event->definition.chapters);
        free(event->definition.replaces);
        break;
    case EVENT_DOWNLOAD:
        free(event->download.source);
        notes_free(&event->download.notes);
        break;
    case EVENT_WORKSHEET:
        worksheet_free(&event->worksheet);
        break;
    case EVENT_SUBMISSION:
        free_submission(&event->submission);
        break;
    case EVENT_ARRIVAL:
        free(event->arrival.submitter);
        free(event->arrival.chapter);
        submitted_file_free(&event->arrival.file);
        notes_free(&event->arrival.notes);
        break;
    case EVENT_VERDICT:
        free(event->verdict.chapter);
        free(event->verdict.engine);
        free(event->verdict.check);
        free(event->verdict.device);
        break;
    case EVENT_RULE:
        free(event->rule.source);
        free(event->rule.text);
        free(event->rule.student);
        break;
    case EVENT_DISMISSAL:
        free(event->dismissal.flag);
        free(event->dismissal.student);
        free(event->dismissal.text);
        break;
    case EVENT_CLOSE:
        free(event->close.weights);
        break;
    case EVENT_GRADE:
        free(event->grade.student);
        free(event->grade.submitter);
        free(event->grade.item);
        free(event->grade.old);
        free(event->grade.state.override_reason);
        break;
    default:
        break;
    }
}

void event_free(Event *event) {
    free_details(event);
    free(event->author);
    free(event->assignment);
    free(event->reason);
    free(event);
}
