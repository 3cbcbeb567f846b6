// `grader class`: reads a download, grades what is new, and writes the results.
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/commands/commands.h"
#include "grader/class/commands/options.h"
#include "grader/class/intake/identity.h"
#include "grader/class/intake/intake.h"
#include "grader/class/intake/submission.h"
#include "grader/class/intake/worksheet.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/merge.h"
#include "grader/class/ledger/store.h"
#include "grader/class/policy/gradebook.h"
#include "grader/class/policy/gradebook_build.h"
#include "grader/class/reports/publish.h"
#include "grader/class/schedule/job.h"
#include "grader/class/schedule/pending_jobs.h"
#include "grader/class/schedule/slurm.h"
#include "grader/class/schedule/worker_pool.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"
#include "grader/course/course.h"
#include "grader/course/course_file.h"

enum { MOST_WORKERS = 256, ATTEMPTS = 2 };

typedef struct {
    CommandOptions options;
    const char *source; // NULL to go on from the stored results alone.
    WorkerPool pool;
    ResultsStore store;
    Course course;
    Text error;
} ClassCommand;

static bool read_workers(ClassCommand *command) {
    cpu_set_t cores;
    int usable = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    char *end = "";
    // One more than the cores, since a worker sleeps while the kernel builds or removes each
    // sandbox.
    long workers = command->options.jobs   ? strtol(command->options.jobs, &end, 10)
                   : usable < MOST_WORKERS ? usable + 1
                                           : MOST_WORKERS;
    command->pool.workers = (int)workers;
    command->pool.context.allow_no_sandbox = command->options.no_sandbox;
    if (*end != '\0' || workers < 1 || workers > MOST_WORKERS)
        text_add(&command->error, "--jobs takes a number from 1 to %d.", MOST_WORKERS);
    return command->error.length == 0;
}

static bool check_arguments(ClassCommand *command) {
    const CommandOptions *options = &command->options;
    command->source = options->operands.count > 0 ? options->operands.items[0] : NULL;
    if (options->out == NULL || *options->out == '\0' || options->operands.count > 1)
        text_add(&command->error,
                 "usage: grader class SUBMISSIONS --out DIR. See `grader class --help`.");
    else if (command->source != NULL && !file_exists(command->source))
        text_add(&command->error, "there is no file or folder %s.", command->source);
    else if (command->source == NULL && (options->worksheet || options->assignment))
        text_add(&command->error,
                 "--worksheet and --assignment describe a download, so name that too.");
    else if (options->sbatch.count > 0 && !options->slurm)
        text_add(&command->error, "--sbatch needs --slurm.");
    return command->error.length == 0 && read_workers(command);
}

// Results inside the submissions would be mistaken for a student's files on the next run.
static bool check_out_is_outside(ClassCommand *command) {
    char *source = command->source ? realpath(command->source, NULL) : NULL;
    bool existed = file_exists(command->options.out);
    char *out =
        source && folder_make(command->options.out) ? realpath(command->options.out, NULL) : NULL;
    bool is_inside = out && text_starts_with(out, source) && strchr("/", out[strlen(source)]);
    if (is_inside)
        text_add(&command->error, "%s lies inside the submissions. Choose an --out beside them.",
                 command->options.out);
    if (out != NULL && !existed)
        remove(out);
    free(source);
    free(out);
    return !is_inside;
}

// The folder remembers its course file, so that forgetting --course cannot change a grade.
static bool read_course(ClassCommand *command) {
    const char *path = command->options.course;
    char *absolute = path ? realpath(path, NULL) : NULL;
    if (absolute != NULL) {
        free(command->store.ledger.course_path);
        command->store.ledger.course_path = absolute;
    }
    if (path == NULL)
        return store_read_course(&command->store, &command->course, &command->error);
    bool valid =
        course_file_read(command->store.exercises->root, path, &command->course, &command->error);
    store_add_private_chapters(&command->store, &command->course);
    return valid;
}

// Returns the worksheet from --worksheet, from the course file or from an earlier run, in that
// order.
static const Worksheet *find_worksheet(ClassCommand *command, const char *assignment) {
    const Assignment *rules = course_find_assignment(&command->course, assignment);
    const char *path = command->options.worksheet;
    if (path == NULL && rules != NULL)
        path = rules->moodle_worksheet;
    Worksheet *worksheet = &ledger_ensure_assignment(&command->store.ledger, assignment)->worksheet;
    if (path != NULL) {
        worksheet_free(worksheet);
        worksheet_read(path, command->course.encoding, worksheet, &command->error);
    }
    return worksheet;
}

static bool apply_worksheet(ClassCommand *command, Download *download, const char *assignment) {
    const Worksheet *worksheet = find_worksheet(command, assignment);
    bool applies = download->layout == LAYOUT_MOODLE && worksheet_exists(worksheet);
    for (size_t i = 0; applies && i < download->count; i++) {
        Submission *submission = &download->submissions[i];
        const WorksheetRow *row = worksheet_find_row(worksheet, submission->identity.id);
        if (row != NULL)
            worksheet_complete(worksheet, row, submission);
        else
            notes_add(
                &submission->notes, NOTE_IDENTITY,
                "has no row in the worksheet of %s, which may be older or another assignment's",
                assignment);
    }
    return command->error.length == 0;
}

static void refuse_empty_download(ClassCommand *command, const Download *download) {
    Submission first = download->count > 0 ? download->submissions[0] : (Submission){0};
    const char *reason =
        first.ungraded.count > 0 ? first.ungraded.items[0].reason : first.ungraded_reason;
    text_add(&command->error,
             "found no chapter's file in %s%s%s. The layouts are in book/appendix-instructor.md.",
             command->source, reason != NULL ? ": " : "", reason != NULL ? reason : "");
}

static void print_download(const Download *download, const StringList *assignments) {
    printf("%zu sent work, in the %s layout", download->count, layout_names[download->layout]);
    for (size_t i = 0; i < assignments->count; i++)
        if (strcmp(assignments->items[i], UNNAMED_ASSIGNMENT) != 0)
            printf("%s%s", i ? " and " : ", for ", assignments->items[i]);
    printf(".\n");
}

static void add_to_ledger(ClassCommand *command, Download *download) {
    ResultsStore *store = &command->store;
    StringList names = {0};
    if (merge_choose_assignments(&store->ledger, &command->course, download,
                                 command->options.assignment, &names, &command->error) &&
        apply_worksheet(command, download, names.items[0])) {
        if (merge_download(&store->ledger, &command->course, store->exercises, download, &names) >
            0)
            print_download(download, &names);
        else
            refuse_empty_download(command, download);
    }
    strings_free(&names);
}

static bool read_download(ClassCommand *command) {
    ResultsStore *store = &command->store;
    // A run that was killed may have left records that the ledger does not mark as graded yet.
    PendingJobs earlier = pending_jobs_find(store, &command->course, &command->error);
    pending_jobs_free(&earlier);
    Download download = {0};
    if (command->error.length == 0 && command->source != NULL &&
        intake_class(store->exercises, command->source, store->files_folder, &download,
                     &command->error))
        add_to_ledger(command, &download);
    download_free(&download);
    return command->error.length == 0;
}

// A mistake in the roster or the overrides should show now, not after an hour of grading.
static bool check_gradebook(ClassCommand *command) {
    Gradebook book;
    bool good = gradebook_build(&book, &command->store, &command->course, &command->error);
    gradebook_free(&book);
    return good;
}

static void run_jobs(ClassCommand *command, const PendingJobs *pending) {
    const CommandOptions *options = &command->options;
    fflush(stdout);
    bool finished;
    if (options->slurm)
        finished = slurm_run(
            &(SlurmSettings){command->store.folder, &options->sbatch, options->no_sandbox},
            pending->jobs, pending->count);
    else
        finished = worker_pool_run(&command->pool, pending->jobs, pending->count);
    if (!finished)
        text_add(&command->error,
                 "grading stopped. Nothing is lost: the same command goes on from here.");
}

// Slurm's tasks check the sandbox on their own nodes.
static bool check_sandbox(ClassCommand *command) {
    const char *hidden[] = {command->store.folder, command->source, NULL};
    return command->options.slurm ||
           options_check_sandbox(&command->options, command->store.exercises->root, hidden,
                                 &command->error);
}

static bool grade_pending(ClassCommand *command) {
    PendingJobs pending = pending_jobs_find(&command->store, &command->course, &command->error);
    bool good = command->error.length == 0 && check_gradebook(command) &&
                (pending.count == 0 || check_sandbox(command)) &&
                store_save(&command->store, &command->error);
    if (good)
        printf("%zu file%s to grade, of %zu%s.\n", pending.count, pending.count == 1 ? "" : "s",
               pending.file_count,
               pending.count < pending.file_count
                   ? "; the rest are done already or identical to another"
                   : "");
    for (int attempt = 0; good && attempt < ATTEMPTS && pending.count > 0; attempt++) {
        if (attempt > 0)
            printf("Trying again the %zu that this machine could not grade.\n", pending.count);
        run_jobs(command, &pending);
        pending_jobs_free(&pending);
        pending = pending_jobs_find(&command->store, &command->course, &command->error);
        good = command->error.length == 0;
    }
    pending_jobs_free(&pending);
    return good;
}

int command_class_using(JobFunction *run, const ExerciseList *exercises, int count,
                        char **arguments) {
    ClassCommand command = {.pool = {.context.root = exercises->root, .run = run}};
    int code = GRADER_DONE;
    if (options_read(count, arguments,
                     "out course assignment worksheet jobs no-sandbox slurm sbatch",
                     &command.options, &command.error) &&
        check_arguments(&command) && check_out_is_outside(&command) &&
        store_open(&command.store, exercises, command.options.out, command.source != NULL,
                   &command.error) &&
        read_course(&command) && read_download(&command) && grade_pending(&command) &&
        publish(&command.store, &command.course, &command.error) == PUBLISHED_SOME_NOT_GRADED)
        code = GRADER_NOT_GRADED;
    course_free(&command.course);
    store_close(&command.store);
    options_free(&command.options);
    return options_report_error(code, &command.error);
}

int command_class(const ExerciseList *exercises, int count, char **arguments) {
    return command_class_using(job_run, exercises, count, arguments);
}
