#include "grader/class/job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/sha256.h"
#include "common/base/version.h"
#include "grader/class/json.h"
#include "grader/class/score.h"
#include "grader/engine/grade.h"
#include "grader/engine/report/report.h"
#include "grader/sandbox/sandbox.h"

static json_t *describe_machine(void) {
    struct utsname system;
    uname(&system);
    return json_sprintf("%s, %s %s %s, %ld processors", system.nodename, system.sysname,
                        system.release, system.machine, sysconf(_SC_NPROCESSORS_ONLN));
}

// A record in which nothing is graded yet.
static json_t *start_record(const Job *job, const char *fault) {
    char now[32];
    strftime(now, sizeof now, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    return json_pack("{si ss so ss sI so so* ss ss si sf sf ss s[] s[]}", "version", RECORD_VERSION,
                     "workbook", WORKBOOK_VERSION, "chapter", value_text(job->chapter), "sha256",
                     sha256_of_file(job->file).hex, "seed", (json_int_t)job->seed, "device",
                     value_text(job->device), "machine", describe_machine(), "compiler", "",
                     "graded_at", now, "points", CHAPTER_POINTS, "earned", 0.0, "not_graded",
                     (double)CHAPTER_POINTS, "fault", fault, "criteria", "findings");
}

json_t *job_failure(const Job *job, const char *fault, const char *why) {
    json_t *record = start_record(job, fault);
    char *report = text_format("%s was not graded: %s\nscore: 0/0, %d not graded\n", job->chapter,
                               why, CHAPTER_POINTS);
    field_set_text(record, "why", why);
    field_set_text(record, "report", report);
    free(report);
    return record;
}

static void add_criteria(json_t *record, const Verdict *verdict) {
    for (int i = 0; i < CRITERIA; i++) {
        const CriterionResult *result = &verdict->criteria[i];
        if (result->outcome == OUTCOME_ABSENT)
            continue;
        json_array_append_new(field_list(record, "criteria"),
                              json_pack("{ss ss sf sf so}", "name", criterion_names[i], "outcome",
                                        outcome_name(result->outcome), "points", result->points,
                                        "earned", result->earned, "summary",
                                        value_text(result->summary)));
        if (result->outcome == OUTCOME_NOT_GRADED && result->points > 0 &&
            !*field_text(record, "why"))
            field_set_text(record, "why", result->summary);
    }
}

static void add_findings(json_t *record, const Verdict *verdict) {
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const VerdictFinding *finding = &verdict->findings[i];
        json_array_append_new(field_list(record, "findings"),
                              json_pack("{so ss sb si so so}", "kind", value_text(finding->kind),
                                        "criterion", criterion_names[finding->criterion],
                                        "is_fault", finding->severity == SEVERITY_FAULT, "line",
                                        finding->line, "text", value_text(finding->summary),
                                        "advice", value_text(finding->advice)));
    }
}

static json_t *describe_timing(const Timing *timing) {
    return json_pack("{sb so* so* so* so* so* ss sb}", "modelled", timing->modelled, "seconds",
                     json_real(timing->seconds), "reference_seconds",
                     json_real(timing->reference_seconds), "ratio", json_real(timing->ratio),
                     "plain_ratio", json_real(timing->plain_ratio), "rate", json_real(timing->rate),
                     "unit", timing->unit, "implausible", timing->implausible);
}

static json_t *record_of(const Job *job, const Verdict *verdict) {
    json_t *record = start_record(job, cause_name(verdict->cause));
    field_set_text(record, "compiler", verdict->compiler);
    field_set_text(record, "ran_on", verdict->device);
    json_object_set_new(record, "earned", json_real(verdict->score.earned));
    json_object_set_new(record, "not_graded", json_real(verdict->score.not_graded));
    json_object_set_new(record, "not_started", json_boolean(verdict->not_started));
    add_criteria(record, verdict);
    add_findings(record, verdict);
    if (verdict->timing.known)
        json_object_set_new(record, "timing", describe_timing(&verdict->timing));
    Text report = {0};
    report_write(&report, verdict, false);
    field_set_text(record, "report", text_chars(&report));
    text_free(&report);
    return record;
}

// The engine hands one context to both of its hooks.
typedef struct {
    Sandbox sandbox;
    const JobSite *site;
} Hooks;

static void launch_in_sandbox(const Launch *launch, void *context) {
    sandbox_launch(launch, &((Hooks *)context)->sandbox);
}

static void await_quiet(void *context) {
    const JobSite *site = ((Hooks *)context)->site;
    if (site->await_quiet != NULL)
        site->await_quiet(site->context);
}

static json_t *grade_chapter(const Job *job, const ChapterFiles *chapter, Hooks *hooks) {
    static const double without_speed[CRITERIA] = {1, 1, 1, 0};
    GradeOptions options = {.seed = job->seed,
                            .device = job->device,
                            .skip_speed = job->skip_speed,
                            .weights = job->skip_speed ? without_speed : NULL,
                            .launcher = launch_in_sandbox,
                            .await_quiet = await_quiet,
                            .context = hooks};
    Verdict verdict = grade(chapter, job->file, &options);
    free(
        verdict.file); // The student will read the report, so it names their file and not our copy.
    verdict.file = text_copy(chapter->file_name);
    json_t *record = record_of(job, &verdict);
    field_set_text(record, "sandbox", sandbox_name(&hooks->sandbox));
    verdict_free(&verdict);
    return record;
}

json_t *job_grade(const Job *job, const JobSite *site) {
    char *root = catalogue_own_root();
    Hooks hooks = {.site = site};
    ChapterFiles chapter;
    Text message = {0};
    json_t *record;
    if (!sandbox_open(&hooks.sandbox, root, site->allow_no_sandbox, &message)) {
        record = job_failure(job, "machine", text_chars(&message));
    } else if (!catalogue_find(root, job->chapter, &chapter, &message)) {
        record = job_failure(job, "grader", text_chars(&message));
    } else {
        record = grade_chapter(job, &chapter, &hooks);
        catalogue_free(&chapter);
    }
    sandbox_close(&hooks.sandbox);
    text_free(&message);
    free(root);
    return record;
}

bool job_save(const Job *job, json_t *record) {
    char *text = json_dumps(record, JSON_STYLE);
    bool saved = text != NULL && file_write(job->record_path, text, strlen(text));
    free(text);
    json_decref(record);
    return saved;
}

bool job_run(const Job *job, const JobSite *site) {
    return job_save(job, job_grade(job, site));
}
