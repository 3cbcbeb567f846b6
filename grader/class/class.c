// `grader class`: takes in a download, grades what is new, and writes the results.
#include "grader/class/class.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/backlog.h"
#include "grader/class/commands.h"
#include "grader/class/gradebook.h"
#include "grader/class/intake.h"
#include "grader/class/json.h"
#include "grader/class/merge.h"
#include "grader/class/options.h"
#include "grader/class/publish.h"
#include "grader/class/runner.h"
#include "grader/class/slurm.h"
#include "grader/class/syllabus.h"
#include "grader/class/worksheet.h"
#include "grader/course/course_file.h"

enum { MOST_WORKERS = 256, ATTEMPTS = 2 };

typedef struct {
    Options options;
    const char *source; // NULL to go on from the stored results alone.
    Runner runner;
    Store store;
    Course course;
    Text error;
} Session;

static bool read_workers(Session *session) {
    cpu_set_t cores;
    int ours = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    char *end = "";
    // One to spare, since a worker sleeps while the kernel builds or removes each sandbox.
    long workers = session->options.jobs ? strtol(session->options.jobs, &end, 10)
                   : ours < MOST_WORKERS ? ours + 1
                                         : MOST_WORKERS;
    session->runner.workers = (int)workers;
    session->runner.site.allow_no_sandbox = session->options.no_sandbox;
    if (*end != '\0' || workers < 1 || workers > MOST_WORKERS)
        text_add(&session->error, "--jobs takes a number from 1 to %d.", MOST_WORKERS);
    return session->error.length == 0;
}

static bool check_arguments(Session *session) {
    const Options *options = &session->options;
    session->source = options->operands.count > 0 ? options->operands.items[0] : NULL;
    if (options->out == NULL || *options->out == '\0' || options->operands.count > 1)
        text_add(&session->error,
                 "usage: grader class SUBMISSIONS --out DIR. See `grader class --help`.");
    else if (session->source != NULL && !file_exists(session->source))
        text_add(&session->error, "there is no file or folder %s.", session->source);
    else if (session->source == NULL && (options->worksheet || options->assignment))
        text_add(&session->error,
                 "--worksheet and --assignment describe a download, so name that too.");
    else if (options->sbatch.count > 0 && !options->slurm)
        text_add(&session->error, "--sbatch needs --slurm.");
    return session->error.length == 0 && read_workers(session);
}

// Results inside the submissions would be taken for a student's on the next run.
static bool are_apart(Session *session) {
    char *source = session->source ? realpath(session->source, NULL) : NULL;
    bool existed = file_exists(session->options.out);
    char *out =
        source && folder_make(session->options.out) ? realpath(session->options.out, NULL) : NULL;
    bool is_inside = out && text_starts_with(out, source) && strchr("/", out[strlen(source)]);
    if (is_inside)
        text_add(&session->error, "%s lies inside the submissions. Choose an --out beside them.",
                 session->options.out);
    if (out != NULL && !existed)
        remove(out);
    free(source);
    free(out);
    return !is_inside;
}

// The folder remembers its course file, so that forgetting --course cannot change a grade.
static bool read_course(Session *session) {
    const char *path = session->options.course;
    char *absolute = path ? realpath(path, NULL) : NULL;
    if (absolute != NULL)
        json_object_set_new(session->store.ledger, "course", json_string(absolute));
    free(absolute);
    return path ? course_file_read(syllabus_get()->root, path, &session->course, &session->error)
                : store_read_course(&session->store, &session->course, &session->error);
}

// The one just given, the course file's or the one from last time. NULL if there is none.
static json_t *find_worksheet(Session *session, const char *assignment) {
    const Assignment *described = course_find_assignment(&session->course, assignment);
    const char *path = session->options.worksheet ? session->options.worksheet
                       : described                ? described->moodle_worksheet
                                                  : NULL;
    json_t *stored = field_object(field_object(session->store.ledger, "assignments"), assignment);
    if (path != NULL)
        json_object_set_new(stored, "worksheet",
                            worksheet_read(path, session->course.encoding, &session->error));
    return json_object_get(stored, "worksheet");
}

static void use_worksheet(Session *session, json_t *download, const char *assignment) {
    const json_t *worksheet = find_worksheet(session, assignment);
    size_t i;
    json_t *sender;
    json_array_foreach(json_object_get(download, "senders"), i, sender) {
        worksheet_describe(worksheet, sender);
        if (worksheet && !strcmp(field_text(sender, "layout"), "moodle") &&
            !json_object_get(json_object_get(worksheet, "rows"), field_text(sender, "id")))
            note_add(
                field_list(sender, "notes"), "identity",
                "has no row in the worksheet of %s, which may be older or another assignment's",
                assignment);
    }
}

static void enter_download(Session *session, json_t *download) {
    StringList names = {0};
    if (merge_choose(&session->store, &session->course, download, session->options.assignment,
                     &names, &session->error))
        use_worksheet(session, download, names.items[0]);
    if (session->error.length == 0 &&
        merge_download(&session->store, &session->course, download, &names) == 0) {
        const json_t *sender = json_array_get(json_object_get(download, "senders"), 0);
        json_t *held_for = json_object_get(sender, "held_for");
        const char *held =
            held_for != NULL ? json_string_value(json_object_iter_value(json_object_iter(held_for)))
                             : field_text(sender, "held");
        text_add(
            &session->error,
            "found no chapter's file in %s%s%s. The layouts are in book/appendix-instructor.md.",
            session->source, *held ? ": " : "", held);
    }
    if (session->error.length == 0) {
        printf("%zu sent work, in the %s layout",
               json_array_size(json_object_get(download, "senders")),
               field_text(download, "layout"));
        for (size_t i = 0; i < names.count && strcmp(names.items[i], UNNAMED_ASSIGNMENT) != 0; i++)
            printf("%s%s", i ? " and " : ", for ", names.items[i]);
        printf(".\n");
    }
    strings_free(&names);
}

static bool take_in(Session *session) {
    Backlog earlier =
        backlog_find(&session->store, &session->course); // Settles a killed run's work.
    backlog_free(&earlier);
    json_t *download = session->source ? intake_class(session->source, session->store.files_folder,
                                                      &session->error)
                                       : NULL;
    if (download != NULL)
        enter_download(session, download);
    json_decref(download);
    return session->error.length == 0;
}

// A mistake in the roster or the overrides should show now, not after an hour of grading.
static bool check_gradebook(Session *session) {
    Gradebook book;
    bool good = gradebook_read(&book, &session->store, &session->course, &session->error);
    gradebook_free(&book);
    return good;
}

static bool run_jobs(Session *session, const Backlog *backlog) {
    const Options *options = &session->options;
    fflush(stdout);
    bool finished;
    if (options->slurm)
        finished = slurm_run(&(Slurm){session->store.folder, &options->sbatch, options->no_sandbox},
                             backlog->jobs, backlog->count);
    else
        finished = runner_run(&session->runner, backlog->jobs, backlog->count);
    if (!finished)
        text_add(&session->error,
                 "grading stopped. Nothing is lost: the same command goes on from here.");
    return finished;
}

static bool grade_backlog(Session *session) {
    Backlog backlog = backlog_find(&session->store, &session->course);
    bool good =
        check_gradebook(session) &&
        (backlog.count == 0 || session->options.slurm ||
         options_check_sandbox(&session->options,
                               (const char *[]){session->store.folder, session->source, NULL},
                               &session->error)) &&
        store_save(&session->store, &session->error);
    if (good)
        printf("%zu file%s to grade, of %zu%s.\n", backlog.count, backlog.count == 1 ? "" : "s",
               backlog.file_count,
               backlog.count < backlog.file_count
                   ? "; the rest are done already or identical to another"
                   : "");
    for (int attempt = 0; good && attempt < ATTEMPTS && backlog.count > 0; attempt++) {
        if (attempt > 0)
            printf("Trying again the %zu that this machine could not grade.\n", backlog.count);
        good = run_jobs(session, &backlog);
        backlog_free(&backlog);
        backlog = backlog_find(&session->store, &session->course);
    }
    backlog_free(&backlog);
    return good;
}

int class_run(int count, char **arguments, bool (*run)(const Job *job, const JobSite *site)) {
    Session session = {.runner.run = run, .store.lock = -1};
    int code = GRADER_REFUSED;
    if (options_read(count, arguments,
                     "out course assignment worksheet jobs no-sandbox slurm sbatch",
                     &session.options, &session.error) &&
        check_arguments(&session) && are_apart(&session) &&
        store_open(&session.store, session.options.out, session.source != NULL, &session.error) &&
        read_course(&session) && take_in(&session) && grade_backlog(&session))
        code = publish(&session.store, &session.course, &session.error);
    course_free(&session.course);
    store_close(&session.store);
    options_free(&session.options);
    return options_conclude(code, &session.error);
}

int command_class(int count, char **arguments) {
    return class_run(count, arguments, job_run);
}
