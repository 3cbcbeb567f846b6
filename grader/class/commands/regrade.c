// `grader regrade`: grades a student's stored files again, with the stored seed and device.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/sha256.h"
#include "grader/class/commands/commands.h"
#include "grader/class/commands/options.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/record.h"
#include "grader/class/ledger/record_json.h"
#include "grader/class/ledger/store.h"
#include "grader/class/policy/gradebook.h"
#include "grader/class/policy/gradebook_build.h"
#include "grader/class/reports/publish.h"
#include "grader/class/schedule/job.h"
#include "grader/class/schedule/pending_jobs.h"
#include "grader/class/schedule/worker_pool.h"
#include "grader/class/support/exercises.h"
#include "grader/course/course.h"
#include "grader/engine/grade.h"
#include "grader/engine/score/verdict.h"

enum { COLUMN_WIDTH = 22 };

typedef struct {
    CommandOptions options;
    ResultsStore store;
    Course course;
    Gradebook book;
    size_t file_count, not_graded_count;
    Text error;
} Regrade;

static void print_criterion(const VerdictRecord *record, const Score *score, Criterion criterion) {
    Outcome outcome = record->criteria[criterion].outcome;
    char *cell = outcome == OUTCOME_ABSENT
                     ? text_copy("-")
                     : text_format("%g/%g %s", score->criterion_earned[criterion],
                                   score->criterion_points[criterion], outcome_name(outcome));
    printf("%-*s", COLUMN_WIDTH, cell);
    free(cell);
}

static void print_score(const Score *score) {
    Text cell = {0};
    score_write(&cell, score);
    printf("%-*s", COLUMN_WIDTH, cell.chars);
    text_free(&cell);
}

static void print_change(const char *old, const char *new) {
    if (old != NULL && new != NULL && strcmp(old, new) != 0)
        printf("\n  It was \"%s\" and is now \"%s\".", old, new);
}

// `old` is empty if the file had no record.
static void print_comparison(const VerdictRecord *old, const VerdictRecord *new,
                             const double *weights) {
    Score old_score = score_weigh(old->criteria, weights),
          new_score = score_weigh(new->criteria, weights);
    printf("  %-11s%-*s%s\n", "", COLUMN_WIDTH, "old", "new");
    for (int i = 0; i < CRITERIA; i++) {
        if (old_score.criterion_points[i] + new_score.criterion_points[i] == 0)
            continue;
        printf("  %-11s", criterion_names[i]);
        print_criterion(old, &old_score, i);
        print_criterion(new, &new_score, i);
        printf("\n");
    }
    printf("  %-11s", "score");
    print_score(&old_score);
    print_score(&new_score);
    print_change(old->workbook, new->workbook);
    print_change(old->machine, new->machine);
    print_change(old->ran_on, new->ran_on);
    print_change(old->compiler, new->compiler);
    char *report = record_report(new, weights);
    printf("\n\n%s\n", report);
    free(report);
}

// The replaced record is kept inside the new one. `old` is NULL if there is none.
static void replace_record(Regrade *regrade, const Sha256 *key, VerdictRecord *old,
                           VerdictRecord new) {
    new.replaced = old;
    char *path = store_record_path(&regrade->store, key->hex);
    if (!record_save(&new, path))
        text_add(&regrade->error, "cannot write %s: %s", path, strerror(errno));
    free(path);
}

// The new record goes to a temporary file, so that no failure can affect the stored one.
static bool grade_again(Regrade *regrade, Job job, VerdictRecord *new) {
    char *path = store_record_path(&regrade->store, "replay");
    job.record_path = path;
    WorkerPool pool = {.workers = 1,
                       .run = job_run,
                       .context = {.root = regrade->store.exercises->root,
                                   .allow_no_sandbox = regrade->options.no_sandbox}};
    remove(path);
    bool graded = worker_pool_run(&pool, &job, 1) && record_load(path, new, NULL);
    if (!graded)
        text_add(&regrade->error, "grading stopped, and no grade has changed.");
    remove(path);
    free(path);
    return graded;
}

static void compare_and_keep(Regrade *regrade, const FileVersion *version, Job job,
                             VerdictRecord *old) {
    const double *weights = regrade->course.scoring.weights;
    VerdictRecord new;
    if (!grade_again(regrade, job, &new))
        return;
    print_comparison(old != NULL ? old : &(VerdictRecord){0}, &new, weights);
    bool is_complete = record_is_complete(&new, weights);
    regrade->not_graded_count += !is_complete;
    if (regrade->options.keep && is_complete)
        replace_record(regrade, &version->record_key, old, new);
    else if (regrade->options.keep)
        printf("The new verdict is incomplete, so the old one is kept.\n");
    record_free(&new);
}

static void regrade_file(Regrade *regrade, const Exercise *exercise, const FileVersion *version) {
    const Course *course = &regrade->course;
    VerdictRecord old;
    bool has_old = store_load_record(&regrade->store, &version->record_key, &old, NULL);
    char *file = store_file_path(&regrade->store, &version->file);
    // A record that includes speed must go on including it, in case speed is given a weight again.
    Job job = {.chapter = exercise->name,
               .private_folder = exercise->private_folder,
               .file = file,
               .seed = has_old ? old.seed : store_seed(&regrade->store, course),
               .device = has_old ? old.device : course->scoring.device,
               .skip_speed = course->scoring.weights[CRITERION_SPEED] == 0 &&
                             old.criteria[CRITERION_SPEED].outcome == OUTCOME_ABSENT};
    printf("%s: %s, seed %llu, device %s\n", exercise->name, version->file.path,
           (unsigned long long)job.seed, job.device);
    if (strcmp(sha256_of_file(file).hex, version->file.sha256.hex) == 0)
        compare_and_keep(regrade, version, job, has_old ? &old : NULL);
    else
        text_add(&regrade->error,
                 "%s is missing or damaged. Running `grader class` on its download restores it.",
                 file);
    regrade->file_count++;
    record_free(&old);
    free(file);
}

static bool regrade_student(Regrade *regrade) {
    const StringList *operands = &regrade->options.operands;
    const Gradebook *book = &regrade->book;
    const Student *student = gradebook_find(book, operands->items[0], &regrade->error);
    if (student == NULL)
        return false;
    const char *wanted = operands->count > 1 ? operands->items[1] : NULL;
    const Exercise *only = wanted != NULL ? exercises_find(book->store->exercises, wanted) : NULL;
    for (size_t c = 0; c < book->chapter_count && regrade->error.length == 0; c++) {
        const Grade *grade = &student->grades[c];
        if (grade->work == NULL || (wanted != NULL && book->chapters[c] != only))
            continue;
        regrade_file(regrade, book->chapters[c], &grade->work->latest);
        if (grade->points_overridden)
            printf("overrides.csv sets this chapter to %g points, whatever the verdict.\n",
                   grade->points);
    }
    if (regrade->file_count == 0)
        text_add(&regrade->error, "no file of %s's is stored%s%s.", student->person->label,
                 wanted != NULL ? " for " : "", wanted != NULL ? wanted : "");
    return regrade->error.length == 0;
}

static void update_reports(Regrade *regrade) {
    if (!regrade->options.keep) {
        printf("No grade has changed. --keep makes the new verdicts the grades.\n");
        return;
    }
    PendingJobs pending = pending_jobs_find(&regrade->store, &regrade->course, &regrade->error);
    pending_jobs_free(&pending);
    if (regrade->error.length == 0)
        publish(&regrade->store, &regrade->course, &regrade->error);
}

int command_regrade(const ExerciseList *exercises, int count, char **arguments) {
    Regrade regrade = {0};
    CommandOptions *options = &regrade.options;
    if (options_read(count, arguments, "out keep no-sandbox", options, &regrade.error) &&
        (options->out == NULL || options->operands.count < 1 || options->operands.count > 2))
        text_add(&regrade.error, "usage: grader regrade STUDENT [CHAPTER] --out DIR");
    if (regrade.error.length == 0 &&
        store_open(&regrade.store, exercises, options->out, false, &regrade.error) &&
        store_read_course(&regrade.store, &regrade.course, &regrade.error) &&
        gradebook_build(&regrade.book, &regrade.store, &regrade.course, &regrade.error) &&
        options_check_sandbox(options, exercises->root,
                              (const char *[]){regrade.store.folder, NULL}, &regrade.error) &&
        regrade_student(&regrade))
        update_reports(&regrade);
    gradebook_free(&regrade.book);
    course_free(&regrade.course);
    store_close(&regrade.store);
    options_free(options);
    return options_report_error(regrade.not_graded_count > 0 ? GRADER_NOT_GRADED : GRADER_DONE,
                                &regrade.error);
}
