#include "grader/class/ledger/record.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"
#include "grader/engine/report/report.h"

static char *escape_or_empty(const char *string) {
    return escape_text(string != NULL ? string : "");
}

static void set_criteria(VerdictRecord *record, const Verdict *verdict) {
    for (int i = 0; i < CRITERIA; i++) {
        const CriterionResult *result = &verdict->criteria[i];
        if (result->outcome == OUTCOME_ABSENT)
            continue;
        record->criteria[i] = (CriterionResult){.outcome = result->outcome,
                                                .points = result->points,
                                                .earned = result->earned,
                                                .not_graded = result->not_graded,
                                                .summary = escape_or_empty(result->summary)};
        if (result->outcome == OUTCOME_NOT_GRADED && result->summary != NULL && record->why == NULL)
            record->why = escape_text(result->summary);
    }
}

static void set_findings(VerdictRecord *record, const Verdict *verdict) {
    record->finding_count = verdict->finding_count;
    record->findings = memory_new(verdict->finding_count, sizeof *record->findings);
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const VerdictFinding *finding = &verdict->findings[i];
        record->findings[i] = (RecordFinding){.kind = escape_text(finding->kind),
                                              .criterion = finding->criterion,
                                              .is_fault = finding->severity == SEVERITY_FAULT,
                                              .line = finding->line,
                                              .text = escape_or_empty(finding->summary),
                                              .advice = escape_or_empty(finding->advice)};
    }
}

static bool has_ungraded_criterion(const Verdict *verdict) {
    for (int i = 0; i < CRITERIA; i++)
        if (criterion_not_graded(&verdict->criteria[i]) > 0)
            return true;
    return false;
}

// One function's failure may be a criterion's summary while another's share is not graded.
static void explain_by_findings(VerdictRecord *record, const Verdict *verdict) {
    for (size_t i = 0; record->why == NULL && i < verdict->finding_count; i++)
        if (verdict->findings[i].severity == SEVERITY_UNSUPPORTED)
            record->why = escape_or_empty(verdict->findings[i].summary);
}

void record_set_verdict(VerdictRecord *record, const Verdict *verdict) {
    // A failed criterion hides a later one that the machine could not grade. The machine may have
    // caused that failure too, so the verdict must not count.
    if (verdict->abandoned && verdict->cause == CAUSE_MACHINE && !has_ungraded_criterion(verdict)) {
        record_set_failure(record, CAUSE_MACHINE, verdict_why_abandoned(verdict));
        return;
    }
    record->compiler = escape_or_empty(verdict->compiler);
    record->ran_on = escape_or_empty(verdict->device);
    record->cause = verdict->cause;
    record->not_started = verdict->not_started;
    record->timing = verdict->timing;
    set_criteria(record, verdict);
    set_findings(record, verdict);
    if (has_ungraded_criterion(verdict))
        explain_by_findings(record, verdict);
    Text body = {0};
    report_write_body(&body, verdict, false);
    record->report_body = escape_text(text_chars(&body));
    text_free(&body);
}

void record_set_failure(VerdictRecord *record, Cause cause, const char *why) {
    record->compiler = text_copy("");
    record->cause = cause;
    record->why = escape_text(why);
    record->report_body = text_format("%s was not graded: %s\n", record->chapter, record->why);
}

void record_free(VerdictRecord *record) {
    char *strings[] = {record->workbook, record->chapter,    record->device, record->machine,
                       record->compiler, record->graded_at,  record->ran_on, record->sandbox,
                       record->why,      record->report_body};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
    for (int i = 0; i < CRITERIA; i++)
        free(record->criteria[i].summary);
    for (size_t i = 0; i < record->finding_count; i++) {
        free(record->findings[i].kind);
        free(record->findings[i].text);
        free(record->findings[i].advice);
    }
    free(record->findings);
    if (record->replaced != NULL)
        record_free(record->replaced);
    free(record->replaced);
    *record = (VerdictRecord){0};
}

bool record_is_complete(const VerdictRecord *record, const double *weights) {
    return score_weigh(record->criteria, weights).not_graded == 0;
}

bool record_needs_retry(const VerdictRecord *record, const double *weights) {
    return !record_is_complete(record, weights) && record->cause != CAUSE_SUBMISSION;
}

char *record_report(const VerdictRecord *record, const double *weights) {
    Score score = score_weigh(record->criteria, weights);
    Text report = {0};
    text_add(&report, "%s", record->report_body);
    report_write_score(&report, &score);
    return text_take(&report);
}
