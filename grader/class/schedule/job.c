#include "grader/class/schedule/job.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/sha256.h"
#include "common/base/version.h"
#include "grader/class/ledger/record_json.h"
#include "grader/class/support/escape.h"
#include "grader/engine/grade.h"
#include "grader/sandbox/sandbox.h"

static char *describe_machine(void) {
    struct utsname system;
    uname(&system);
    char *raw = text_format("%s, %s %s %s, %ld processors", system.nodename, system.sysname,
                            system.release, system.machine, sysconf(_SC_NPROCESSORS_ONLN));
    char *description = escape_line(raw);
    free(raw);
    return description;
}

VerdictRecord job_new_record(const Job *job) {
    char now[32];
    strftime(now, sizeof now, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    return (VerdictRecord){.workbook = text_copy(WORKBOOK_VERSION),
                           .chapter = escape_text(job->chapter),
                           .sha256 = sha256_of_file(job->file),
                           .seed = job->seed,
                           .device = escape_text(job->device),
                           .machine = describe_machine(),
                           .graded_at = text_copy(now)};
}

VerdictRecord job_failure(const Job *job, Cause cause, const char *why) {
    VerdictRecord record = job_new_record(job);
    record_set_failure(&record, cause, why);
    return record;
}

// The engine passes one pointer to both of its callbacks.
typedef struct {
    Sandbox sandbox;
    const JobContext *context;
} EngineCallbacks;

static void launch_in_sandbox(const Launch *launch, void *callbacks) {
    sandbox_launch(launch, &((EngineCallbacks *)callbacks)->sandbox);
}

static void await_quiet(void *callbacks) {
    const JobContext *context = ((EngineCallbacks *)callbacks)->context;
    if (context->await_quiet != NULL)
        context->await_quiet(context->argument);
}

static VerdictRecord grade_chapter(const Job *job, const ChapterFiles *chapter,
                                   EngineCallbacks *callbacks) {
    static const double without_speed[CRITERIA] = {1, 1, 1, 0};
    GradeOptions options = {.seed = job->seed,
                            .device = job->device,
                            .skip_speed = job->skip_speed,
                            .shows_private = job->shows_private,
                            .weights = job->skip_speed ? without_speed : NULL,
                            .launcher = launch_in_sandbox,
                            .await_quiet = await_quiet,
                            .context = callbacks};
    Verdict verdict = grade(chapter, job->file, &options);
    // The student will read the report, so it names their file and not our copy.
    free(verdict.file);
    verdict.file = text_copy(chapter->file_name);
    verdict.omits_hints = true; // The student's copy of the chapter may have none.
    VerdictRecord record = job_new_record(job);
    record_set_verdict(&record, &verdict);
    record.sandbox = text_copy(sandbox_name(&callbacks->sandbox));
    verdict_free(&verdict);
    return record;
}

static bool open_sandbox(Sandbox *sandbox, const Job *job, const JobContext *context,
                         Text *message) {
    if (context->sandbox != NULL)
        *sandbox = *context->sandbox;
    return (context->sandbox != NULL ||
            sandbox_open(sandbox, context->root, context->allow_no_sandbox, message)) &&
           (job->private_folder == NULL || sandbox->isolation == ISOLATION_NONE ||
            sandbox_hides(sandbox, job->private_folder, message));
}

VerdictRecord job_grade(const Job *job, const JobContext *context) {
    EngineCallbacks callbacks = {.context = context};
    ChapterFiles chapter;
    Text message = {0};
    VerdictRecord record;
    if (!open_sandbox(&callbacks.sandbox, job, context, &message)) {
        record = job_failure(job, CAUSE_MACHINE, text_chars(&message));
    } else if (!catalogue_find_with(context->root, job->private_folder, job->chapter, &chapter,
                                    &message)) {
        record = job_failure(job, CAUSE_GRADER, text_chars(&message));
    } else {
        record = grade_chapter(job, &chapter, &callbacks);
        catalogue_free(&chapter);
    }
    if (context->sandbox == NULL)
        sandbox_close(&callbacks.sandbox);
    text_free(&message);
    return record;
}

static bool is_failed_retry(const VerdictRecord *record, const VerdictRecord *earlier) {
    return (record->cause == CAUSE_MACHINE || record->cause == CAUSE_GRADER) &&
           record->why != NULL &&
           score_weigh(earlier->criteria, NULL).not_graded <
               score_weigh(record->criteria, NULL).not_graded;
}

bool job_save(const Job *job, VerdictRecord record) {
    VerdictRecord earlier;
    bool keeps_earlier =
        record_load(job->record_path, &earlier, NULL) && is_failed_retry(&record, &earlier);
    if (keeps_earlier) {
        free(earlier.why);
        earlier.why = text_copy(record.why);
    }
    bool saved = record_save(keeps_earlier ? &earlier : &record, job->record_path);
    int cause = errno;
    record_free(&earlier);
    record_free(&record);
    errno = cause;
    return saved;
}

bool job_run(const Job *job, const JobContext *context) {
    return job_save(job, job_grade(job, context));
}
