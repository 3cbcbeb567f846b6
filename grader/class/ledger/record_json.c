#include "grader/class/ledger/record_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/json_field.h"
#include "grader/engine/score/verdict.h"

enum { RECORD_VERSION = 1 };

static json_t *criterion_to_json(const CriterionResult *result, Criterion criterion,
                                 const Score *weighted) {
    double points = weighted != NULL ? weighted->criterion_points[criterion] : result->points;
    double earned = weighted != NULL ? weighted->criterion_earned[criterion] : result->earned;
    bool is_mixed = result->outcome != OUTCOME_NOT_GRADED && result->not_graded > 0;
    return json_pack("{ss ss sf sf so* ss}", "name", criterion_names[criterion], "outcome",
                     outcome_name(result->outcome), "points", points, "earned", earned,
                     "not_graded",
                     is_mixed ? json_real(points * (result->not_graded / result->points)) : NULL,
                     "summary", result->summary);
}

static json_t *criteria_to_json(const VerdictRecord *record, const Score *weighted) {
    json_t *list = json_array();
    for (int i = 0; i < CRITERIA; i++)
        if (record->criteria[i].outcome != OUTCOME_ABSENT)
            json_array_append_new(list, criterion_to_json(&record->criteria[i], i, weighted));
    return list;
}

static json_t *findings_to_json(const VerdictRecord *record) {
    json_t *list = json_array();
    for (size_t i = 0; i < record->finding_count; i++) {
        const RecordFinding *finding = &record->findings[i];
        json_array_append_new(list, json_pack("{ss ss sb si ss ss}", "kind", finding->kind,
                                              "criterion", criterion_names[finding->criterion],
                                              "is_fault", finding->is_fault, "line", finding->line,
                                              "text", finding->text, "advice", finding->advice));
    }
    return list;
}

// JSON has no infinity or NaN, so such a measurement is left out.
static json_t *timing_to_json(const Timing *timing) {
    return json_pack("{sb so* so* so* so* so* ss sb}", "modelled", timing->modelled, "seconds",
                     json_real(timing->seconds), "reference_seconds",
                     json_real(timing->reference_seconds), "ratio", json_real(timing->ratio),
                     "plain_ratio", json_real(timing->plain_ratio), "rate", json_real(timing->rate),
                     "unit", timing->unit, "implausible", timing->implausible);
}

static json_t *results_to_json(const VerdictRecord *record, const double *weights) {
    Score score = score_weigh(record->criteria, weights);
    char *report = record_report(record, weights);
    json_t *object = json_pack(
        "{si sf sf ss ss* so* so so so* ss}", "points", CHAPTER_POINTS, "earned", score.earned,
        "not_graded", score.not_graded, "fault", cause_name(record->cause), "why", record->why,
        "not_started", record->ran_on != NULL ? json_boolean(record->not_started) : NULL,
        "criteria", criteria_to_json(record, weights != NULL ? &score : NULL), "findings",
        findings_to_json(record), "timing",
        record->timing.known ? timing_to_json(&record->timing) : NULL, "report", report);
    free(report);
    return object;
}

json_t *record_to_json(const VerdictRecord *record, const double *weights) {
    json_t *object =
        json_pack("{si ss ss ss sI ss ss ss* ss ss* ss}", "version", RECORD_VERSION, "workbook",
                  record->workbook, "chapter", record->chapter, "sha256", record->sha256.hex,
                  "seed", (json_int_t)record->seed, "device", record->device, "machine",
                  record->machine, "ran_on", record->ran_on, "compiler", record->compiler,
                  "sandbox", record->sandbox, "graded_at", record->graded_at);
    json_object_update_new(object, results_to_json(record, weights));
    if (record->replaced != NULL)
        json_object_set_new(object, "replaced", record_to_json(record->replaced, NULL));
    return object;
}

bool record_save(const VerdictRecord *record, const char *path) {
    return value_save(record_to_json(record, NULL), path);
}

void record_print(const VerdictRecord *record, const double *weights, const NoteList *flags,
                  FILE *file) {
    json_t *object = record_to_json(record, weights);
    json_object_set_new(object, "flags", value_of_notes(flags));
    value_print(object, file);
    fputc('\n', file);
}

static Outcome read_outcome(JsonField field) {
    const char *names[OUTCOME_NOT_GRADED + 1];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        names[i] = outcome_name(i);
    return field_choice(field, names, COUNT_OF(names));
}

static Cause read_cause(JsonField field) {
    const char *names[CAUSE_GRADER + 1];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        names[i] = cause_name(i);
    return field_choice(field, names, COUNT_OF(names));
}

static double read_points(JsonField field, double most) {
    double points = field_number(field);
    if (points < 0 || points > most)
        field_refuse(field, "is out of range");
    return points;
}

static void read_criteria(JsonField list, VerdictRecord *record) {
    for (JsonField item = field_first_item(&list); item.value != NULL; field_next(&item)) {
        JsonField name = field_required(&item, "name");
        CriterionResult *result = &record->criteria[field_choice(name, criterion_names, CRITERIA)];
        if (result->summary != NULL) {
            field_refuse(name, "repeats an earlier criterion");
            return;
        }
        result->outcome = read_outcome(field_required(&item, "outcome"));
        result->points = read_points(field_required(&item, "points"), INFINITY);
        result->earned = read_points(field_required(&item, "earned"), result->points);
        JsonField not_graded = field_optional(&item, "not_graded");
        if (not_graded.value != NULL)
            result->not_graded = read_points(not_graded, result->points);
        result->summary = field_copy_text(field_required(&item, "summary"));
    }
}

static void read_findings(JsonField list, VerdictRecord *record) {
    for (JsonField item = field_first_item(&list); item.value != NULL; field_next(&item)) {
        record->findings =
            memory_grow(record->findings, record->finding_count, sizeof(RecordFinding));
        record->findings[record->finding_count++] = (RecordFinding){
            .kind = field_copy_text(field_required(&item, "kind")),
            .criterion =
                field_choice(field_required(&item, "criterion"), criterion_names, CRITERIA),
            .is_fault = field_bool(field_required(&item, "is_fault")),
            .line = (int)field_integer(field_required(&item, "line")),
            .text = field_copy_text(field_required(&item, "text")),
            .advice = field_copy_text(field_required(&item, "advice")),
        };
    }
}

static double read_measurement(const JsonField *timing, const char *key) {
    JsonField field = field_optional(timing, key);
    return field.value != NULL ? field_number(field) : NAN;
}

static Timing read_timing(JsonField object) {
    if (object.value == NULL)
        return (Timing){0};
    Timing timing = {.known = true,
                     .modelled = field_bool(field_required(&object, "modelled")),
                     .seconds = read_measurement(&object, "seconds"),
                     .reference_seconds = read_measurement(&object, "reference_seconds"),
                     .ratio = read_measurement(&object, "ratio"),
                     .plain_ratio = read_measurement(&object, "plain_ratio"),
                     .rate = read_measurement(&object, "rate"),
                     .implausible = field_bool(field_required(&object, "implausible"))};
    JsonField unit = field_required(&object, "unit");
    if (strlen(field_text(unit)) >= sizeof timing.unit)
        field_refuse(unit, "is too long");
    snprintf(timing.unit, sizeof timing.unit, "%s", field_text(unit));
    return timing;
}

// A stored report ends with the line that report_write_score adds.
static char *read_report_body(JsonField field) {
    const char *report = field_text(field);
    size_t length = strlen(report);
    const char *newline = length > 0 ? memrchr(report, '\n', length - 1) : NULL;
    const char *last_line = newline != NULL ? newline + 1 : report;
    if (!text_starts_with(last_line, "score: "))
        field_refuse(field, "must end with the score");
    return text_format("%.*s", (int)(last_line - report), report);
}

// The totals are checked but not kept, because they follow from the criteria.
static void read_results(const JsonField *object, VerdictRecord *record) {
    read_points(field_required(object, "points"), CHAPTER_POINTS);
    field_number(field_required(object, "earned"));
    field_number(field_required(object, "not_graded"));
    record->cause = read_cause(field_required(object, "fault"));
    record->why = field_copy_text(field_optional(object, "why"));
    record->not_started = field_bool(field_optional(object, "not_started"));
    read_criteria(field_required(object, "criteria"), record);
    read_findings(field_required(object, "findings"), record);
    record->timing = read_timing(field_optional(object, "timing"));
    record->report_body = read_report_body(field_required(object, "report"));
}

static void read_record(JsonField object, VerdictRecord *record) {
    field_check_version(&object, RECORD_VERSION);
    record->workbook = field_copy_text(field_required(&object, "workbook"));
    record->chapter = field_copy_text(field_required(&object, "chapter"));
    if (*field_text(field_required(&object, "sha256")) != '\0')
        record->sha256 = field_sha256(field_required(&object, "sha256"));
    record->seed = field_integer(field_required(&object, "seed"));
    record->device = field_copy_text(field_required(&object, "device"));
    record->machine = text_copy(field_text(field_optional(&object, "machine")));
    record->compiler = field_copy_text(field_required(&object, "compiler"));
    record->graded_at = field_copy_text(field_required(&object, "graded_at"));
    record->ran_on = field_copy_text(field_optional(&object, "ran_on"));
    record->sandbox = field_copy_text(field_optional(&object, "sandbox"));
    read_results(&object, record);
    JsonField replaced = field_optional(&object, "replaced");
    if (replaced.value != NULL) {
        record->replaced = memory_new(1, sizeof *record->replaced);
        read_record(replaced, record->replaced);
    }
}

bool record_load(const char *path, VerdictRecord *record, Text *error) {
    *record = (VerdictRecord){0};
    json_t *document = json_load_file(path, 0, NULL);
    if (document == NULL)
        return false;
    Text problem = {0};
    read_record(field_root(document, &problem), record);
    json_decref(document);
    if (problem.length == 0)
        return true;
    if (error != NULL && error->length == 0)
        text_add(error,
                 "%s: %s. Restore it from a backup, or delete it to have its file graded again.",
                 path, problem.chars);
    text_free(&problem);
    record_free(record);
    return false;
}
