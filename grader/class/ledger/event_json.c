#include "grader/class/ledger/event_json.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/class/intake/submission_json.h"

static json_t *if_true(bool value) {
    return value ? json_true() : NULL;
}

static json_t *integer_unless_zero(int64_t value) {
    return value != 0 ? json_integer(value) : NULL;
}

static json_t *real_unless_zero(double value) {
    return value != 0 ? json_real(value) : NULL;
}

static json_t *notes_unless_empty(const NoteList *notes) {
    return notes->count > 0 ? value_of_notes(notes) : NULL;
}

static json_t *write_assignment(const Event *event) {
    const AssignmentEvent *definition = &event->definition;
    return json_pack("{so sI so*}", "chapters", value_of_strings(&definition->chapters), "seed",
                     (json_int_t)definition->seed, "replaces", value_of_text(definition->replaces));
}

static void read_assignment(const JsonField *object, Event *event) {
    event->definition = (AssignmentEvent){field_strings(field_required(object, "chapters")),
                                          field_integer(field_required(object, "seed")),
                                          field_copy_text(field_optional(object, "replaces"))};
}

static json_t *write_download(const Event *event) {
    const DownloadEvent *download = &event->download;
    return json_pack("{so so* so*}", "source", value_of_text(download->source), "hash",
                     value_unless_empty(download->hash.hex), "notes",
                     notes_unless_empty(&download->notes));
}

static void read_download(const JsonField *object, Event *event) {
    event->download = (DownloadEvent){field_copy_text(field_required(object, "source")),
                                      field_sha256(field_optional(object, "hash")),
                                      field_notes(field_optional(object, "notes"))};
}

static json_t *write_worksheet(const Event *event) {
    const Worksheet *worksheet = &event->worksheet;
    json_t *rows = json_object();
    for (size_t i = 0; i < worksheet->row_count; i++)
        json_object_set_new(rows, worksheet->rows[i].participant,
                            value_of_strings(&worksheet->rows[i].cells));
    return json_pack("{so so sI sI sI}", "headings", value_of_strings(&worksheet->headings), "rows",
                     rows, "grade_column", (json_int_t)worksheet->grade_column, "maximum_column",
                     (json_int_t)worksheet->maximum_column, "submitted_column",
                     (json_int_t)worksheet->submitted_column);
}

void worksheet_from_json(JsonField object, Worksheet *worksheet) {
    if (object.value == NULL)
        return;
    worksheet->headings = field_strings(field_required(&object, "headings"));
    worksheet->grade_column = field_integer(field_required(&object, "grade_column"));
    worksheet->maximum_column = field_integer(field_required(&object, "maximum_column"));
    worksheet->submitted_column = field_integer(field_required(&object, "submitted_column"));
    JsonField rows = field_required(&object, "rows");
    for (JsonField row = field_first_member(&rows); row.value != NULL; field_next(&row))
        worksheet_add_row(worksheet, row.key, field_strings(row));
}

static void read_worksheet(const JsonField *object, Event *event) {
    worksheet_from_json(*object, &event->worksheet);
}

static json_t *write_submission(const Event *event) {
    const SubmissionEvent *submission = &event->submission;
    json_t *object = identity_to_json(&submission->identity);
    json_object_update_new(
        object, json_pack("{so* so* so so* so* so so so*}", "submitted_at",
                          integer_unless_zero(submission->stamp.submitted_at), "attachment",
                          integer_unless_zero(submission->stamp.attachment), "feedback_prefix",
                          value_of_text(submission->feedback_prefix), "upload_name",
                          value_of_text(submission->upload_name), "notes",
                          notes_unless_empty(&submission->notes), "chapters",
                          value_of_strings(&submission->chapters), "ungraded",
                          ungraded_to_json(&submission->ungraded), "documents",
                          documents_to_json(&submission->documents)));
    return object;
}

static void read_submission(const JsonField *object, Event *event) {
    event->submission = (SubmissionEvent){
        .identity = identity_from_json(object),
        .stamp = {field_integer(field_optional(object, "submitted_at")),
                  field_integer(field_optional(object, "attachment"))},
        .feedback_prefix = field_copy_text(field_required(object, "feedback_prefix")),
        .upload_name = field_copy_text(field_optional(object, "upload_name")),
        .notes = field_notes(field_optional(object, "notes")),
        .chapters = field_strings(field_required(object, "chapters")),
        .ungraded = ungraded_from_json(field_required(object, "ungraded")),
        .documents = documents_from_json(field_optional(object, "documents"))};
}

static json_t *write_arrival(const Event *event) {
    const ArrivalEvent *arrival = &event->arrival;
    json_t *object = json_pack("{ss ss sb so* so*}", "submitter", arrival->submitter, "chapter",
                               arrival->chapter, "is_work", arrival->is_work, "attachment",
                               integer_unless_zero(arrival->file.attachment), "notes",
                               notes_unless_empty(&arrival->notes));
    json_object_update_new(object, submitted_file_to_json(&arrival->file));
    return object;
}

static void read_arrival(const JsonField *object, Event *event) {
    event->arrival =
        (ArrivalEvent){.submitter = field_copy_text(field_required(object, "submitter")),
                       .chapter = field_copy_text(field_required(object, "chapter")),
                       .file = submitted_file_from_json(object),
                       .is_work = field_bool(field_required(object, "is_work")),
                       .notes = field_notes(field_optional(object, "notes"))};
    event->arrival.file.attachment = field_integer(field_optional(object, "attachment"));
}

static json_t *write_verdict(const Event *event) {
    const VerdictEvent *verdict = &event->verdict;
    return json_pack("{ss ss ss ss ss sI ss so* so*}", "chapter", verdict->chapter, "sha256",
                     verdict->file.hex, "record", verdict->record.hex, "engine", verdict->engine,
                     "check", verdict->check, "seed", (json_int_t)verdict->seed, "device",
                     verdict->device, "skips_speed", if_true(verdict->skips_speed), "is_regrade",
                     if_true(verdict->is_regrade));
}

static void read_verdict(const JsonField *object, Event *event) {
    event->verdict =
        (VerdictEvent){.chapter = field_copy_text(field_required(object, "chapter")),
                       .file = field_sha256(field_required(object, "sha256")),
                       .record = field_sha256(field_required(object, "record")),
                       .engine = field_copy_text(field_required(object, "engine")),
                       .check = field_copy_text(field_required(object, "check")),
                       .seed = field_integer(field_required(object, "seed")),
                       .device = field_copy_text(field_required(object, "device")),
                       .skips_speed = field_bool(field_optional(object, "skips_speed")),
                       .is_regrade = field_bool(field_optional(object, "is_regrade"))};
}

static json_t *write_rule(const Event *event) {
    const RuleEvent *rule = &event->rule;
    return json_pack("{ss ss ss* so* so*}", "source", rule->source, "text", rule->text, "student",
                     rule->student, "is_removed", if_true(rule->is_removed), "has_download",
                     if_true(rule->has_download));
}

static void read_rule(const JsonField *object, Event *event) {
    event->rule = (RuleEvent){.source = field_copy_text(field_required(object, "source")),
                              .text = field_copy_text(field_required(object, "text")),
                              .student = field_copy_text(field_optional(object, "student")),
                              .is_removed = field_bool(field_optional(object, "is_removed")),
                              .has_download = field_bool(field_optional(object, "has_download"))};
}

static json_t *write_dismissal(const Event *event) {
    const DismissalEvent *dismissal = &event->dismissal;
    return json_pack("{ss ss* ss so*}", "flag", dismissal->flag, "student", dismissal->student,
                     "text", dismissal->text, "is_undone", if_true(dismissal->is_undone));
}

static void read_dismissal(const JsonField *object, Event *event) {
    event->dismissal =
        (DismissalEvent){.flag = field_copy_text(field_required(object, "flag")),
                         .student = field_copy_text(field_optional(object, "student")),
                         .text = field_copy_text(field_required(object, "text")),
                         .is_undone = field_bool(field_optional(object, "is_undone"))};
}

static json_t *write_close(const Event *event) {
    json_t *criteria = json_object(), *weights = json_array();
    for (int i = 0; i < CRITERIA; i++)
        json_object_set_new(criteria, criterion_names[i], json_real(event->close.criteria[i]));
    for (size_t i = 0; i < event->close.weight_count; i++)
        json_array_append_new(weights, json_real(event->close.weights[i]));
    return json_pack("{so so}", "criteria", criteria, "weights", weights);
}

static void read_close(const JsonField *object, Event *event) {
    CloseEvent *close = &event->close;
    JsonField criteria = field_required(object, "criteria"),
              weights = field_required(object, "weights");
    for (int i = 0; i < CRITERIA; i++)
        close->criteria[i] = field_number(field_required(&criteria, criterion_names[i]));
    for (JsonField item = field_first_item(&weights); item.value != NULL; field_next(&item)) {
        close->weights = memory_grow(close->weights, close->weight_count, sizeof(double));
        close->weights[close->weight_count++] = field_number(item);
    }
}

static json_t *write_grade(const Event *event) {
    const GradeEvent *grade = &event->grade;
    const GradeState *state = &grade->state;
    json_t *object =
        json_pack("{ss ss* ss so* so* sb sf sf}", "student", grade->student, "submitter",
                  grade->submitter, "item", grade->item, "old", value_unless_empty(grade->old),
                  "is_removed", if_true(grade->is_removed), "is_known", state->is_known, "points",
                  state->points, "most", state->most);
    json_object_update_new(
        object,
        json_pack("{so* so* so* so* so* so*}", "is_submitted", if_true(state->is_submitted),
                  "is_held", if_true(state->is_held), "is_excused", if_true(state->is_excused),
                  "is_dropped", if_true(state->is_dropped), "is_cut_off",
                  if_true(state->is_cut_off), "is_overridden", if_true(state->is_overridden)));
    json_object_update_new(object, json_pack("{so* so* so* so* so* so* so* ss*}", "earned",
                                             real_unless_zero(state->earned), "marks",
                                             real_unless_zero(state->marks), "days_late",
                                             integer_unless_zero(state->days_late), "slip_days",
                                             integer_unless_zero(state->slip_days), "late_percent",
                                             real_unless_zero(state->late_percent), "sha256",
                                             value_unless_empty(state->file.hex), "record",
                                             value_unless_empty(state->record.hex),
                                             "override_reason", state->override_reason));
    return object;
}

static GradeState read_state(const JsonField *object) {
    return (GradeState){.is_known = field_bool(field_required(object, "is_known")),
                        .is_submitted = field_bool(field_optional(object, "is_submitted")),
                        .is_held = field_bool(field_optional(object, "is_held")),
                        .is_excused = field_bool(field_optional(object, "is_excused")),
                        .is_dropped = field_bool(field_optional(object, "is_dropped")),
                        .is_cut_off = field_bool(field_optional(object, "is_cut_off")),
                        .is_overridden = field_bool(field_optional(object, "is_overridden")),
                        .points = field_number(field_required(object, "points")),
                        .most = field_number(field_required(object, "most")),
                        .earned = field_number(field_optional(object, "earned")),
                        .marks = field_number(field_optional(object, "marks")),
                        .days_late = (int)field_integer(field_optional(object, "days_late")),
                        .slip_days = (int)field_integer(field_optional(object, "slip_days")),
                        .late_percent = field_number(field_optional(object, "late_percent")),
                        .file = field_sha256(field_optional(object, "sha256")),
                        .record = field_sha256(field_optional(object, "record")),
                        .override_reason =
                            field_copy_text(field_optional(object, "override_reason"))};
}

static void read_grade(const JsonField *object, Event *event) {
    event->grade = (GradeEvent){.student = field_copy_text(field_required(object, "student")),
                                .submitter = field_copy_text(field_optional(object, "submitter")),
                                .item = field_copy_text(field_required(object, "item")),
                                .old = text_copy(field_text(field_optional(object, "old"))),
                                .is_removed = field_bool(field_optional(object, "is_removed")),
                                .state = read_state(object)};
}

#define COMMON_KEYS "event at by assignment reason "

static const char *const kind_names[EVENT_KINDS] = {[EVENT_ASSIGNMENT] = "assignment",
                                                    [EVENT_DOWNLOAD] = "download",
                                                    [EVENT_WORKSHEET] = "worksheet",
                                                    [EVENT_SUBMISSION] = "submission",
                                                    [EVENT_ARRIVAL] = "arrival",
                                                    [EVENT_VERDICT] = "verdict",
                                                    [EVENT_RULE] = "rule",
                                                    [EVENT_DISMISSAL] = "dismissal",
                                                    [EVENT_CLOSE] = "close",
                                                    [EVENT_REOPEN] = "reopen",
                                                    [EVENT_GRADE] = "grade"};

static const struct {
    json_t *(*write)(const Event *event);
    void (*read)(const JsonField *object, Event *event);
    bool needs_assignment;
    const char *keys;
} formats[EVENT_KINDS] = {
    [EVENT_ASSIGNMENT] = {write_assignment, read_assignment, true,
                          COMMON_KEYS "chapters seed replaces"},
    [EVENT_DOWNLOAD] = {write_download, read_download, true, COMMON_KEYS "source hash notes"},
    [EVENT_WORKSHEET] = {write_worksheet, read_worksheet, true,
                         COMMON_KEYS "headings rows grade_column maximum_column submitted_column"},
    [EVENT_SUBMISSION] = {write_submission, read_submission, true,
                          COMMON_KEYS "layout id name email sid has_namesake submitted_at "
                                      "attachment feedback_prefix upload_name notes chapters "
                                      "ungraded documents"},
    [EVENT_ARRIVAL] = {write_arrival, read_arrival, true,
                       COMMON_KEYS "submitter chapter is_work attachment notes sha256 path "
                                   "submitted_at late team unread_time"},
    [EVENT_VERDICT] = {write_verdict, read_verdict, false,
                       COMMON_KEYS "chapter sha256 record engine check seed device skips_speed "
                                   "is_regrade"},
    [EVENT_RULE] = {write_rule, read_rule, false,
                    COMMON_KEYS "source text student is_removed has_download"},
    [EVENT_DISMISSAL] = {write_dismissal, read_dismissal, false,
                         COMMON_KEYS "flag student text is_undone"},
    [EVENT_CLOSE] = {write_close, read_close, true, COMMON_KEYS "criteria weights"},
    [EVENT_REOPEN] = {NULL, NULL, true, COMMON_KEYS},
    [EVENT_GRADE] = {write_grade, read_grade, false,
                     COMMON_KEYS "student submitter item old is_removed is_known points most "
                                 "is_submitted is_held is_excused is_dropped is_cut_off "
                                 "is_overridden earned marks days_late slip_days late_percent "
                                 "sha256 record override_reason"},
};

json_t *event_to_json(const Event *event) {
    json_t *object = json_pack("{ss sI ss* ss* ss*}", "event", kind_names[event->kind], "at",
                               (json_int_t)event->at, "by", event->author, "assignment",
                               event->assignment, "reason", event->reason);
    if (formats[event->kind].write != NULL)
        json_object_update_new(object, formats[event->kind].write(event));
    return object;
}

Event *event_from_json(const JsonField *object) {
    EventKind kind = field_choice(field_required(object, "event"), kind_names, EVENT_KINDS);
    Event *event = event_new(kind, NULL, NULL);
    event->at = field_integer(field_required(object, "at"));
    event->author = field_copy_text(field_required(object, "by"));
    event->assignment =
        field_copy_text(formats[kind].needs_assignment ? field_required(object, "assignment")
                                                       : field_optional(object, "assignment"));
    event->reason = field_copy_text(field_optional(object, "reason"));
    if (formats[kind].read != NULL)
        formats[kind].read(object, event);
    field_check_keys(object, formats[kind].keys);
    return event;
}

Sha256 event_fingerprint(const Event *event) {
    json_t *object = event_to_json(event);
    json_object_del(object, "at");
    json_object_del(object, "by");
    char *text = json_dumps(object, JSON_COMPACT);
    Sha256 fingerprint = sha256_of_string(text);
    free(text);
    json_decref(object);
    return fingerprint;
}
