// `grader regrade`: replays a student's stored files with the stored seed and device.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/backlog.h"
#include "grader/class/commands.h"
#include "grader/class/gradebook.h"
#include "grader/class/json.h"
#include "grader/class/options.h"
#include "grader/class/publish.h"
#include "grader/class/runner.h"
#include "grader/class/score.h"

typedef struct {
    Options options;
    Store store;
    Course course;
    Gradebook book;
    size_t replayed, not_graded;
    Text error;
} Regrade;

static void print_criterion(const json_t *record, const char *name) {
    char *cell = text_copy("-");
    size_t i;
    json_t *criterion;
    json_array_foreach(json_object_get(record, "criteria"), i, criterion) {
        if (strcmp(field_text(criterion, "name"), name) == 0) {
            free(cell);
            cell = text_format("%g/%g %s", field_number(criterion, "earned"),
                               field_number(criterion, "points"), field_text(criterion, "outcome"));
        }
    }
    printf("%-22s", cell);
    free(cell);
}

static void print_score(const json_t *record) {
    double open = record ? field_number(record, "not_graded") : CHAPTER_POINTS;
    char *cell = open > 0 ? text_format("%g/%g, %g not graded", field_number(record, "earned"),
                                        CHAPTER_POINTS - open, open)
                          : text_format("%g/%d", field_number(record, "earned"), CHAPTER_POINTS);
    printf("%-22s", cell);
    free(cell);
}

static void print_comparison(const Course *course, const json_t *old, const json_t *new) {
    printf("  %-11s%-22s%s\n", "", "old", "new");
    for (int i = 0; i < CRITERIA; i++) {
        if (score_of(old, course).criterion_points[i] + score_of(new, course).criterion_points[i] ==
            0)
            continue;
        printf("  %-11s", criterion_names[i]);
        print_criterion(old, criterion_names[i]);
        print_criterion(new, criterion_names[i]);
        printf("\n");
    }
    printf("  %-11s", "score");
    print_score(old);
    print_score(new);
    static const char *const settings[] = {"workbook", "machine", "ran_on", "compiler"};
    for (size_t i = 0; i < COUNT_OF(settings) && old != NULL; i++)
        if (strcmp(field_text(old, settings[i]), field_text(new, settings[i])) != 0)
            printf("\n  It was \"%s\" and is now \"%s\".", field_text(old, settings[i]),
                   field_text(new, settings[i]));
    printf("\n\n%s\n", field_text(new, "report"));
}

// The verdict that is replaced stays inside the new one, for whoever asks later.
static void keep(Regrade *regrade, const json_t *file, Job job, json_t *new) {
    json_object_set_new(new, "replaced", store_record(&regrade->store, field_text(file, "record")));
    char *path = store_record_path(&regrade->store, field_text(file, "record"));
    job.record_path = path;
    if (!job_save(&job, json_incref(new)))
        text_add(&regrade->error, "cannot write %s.", path);
    free(path);
}

static void show_and_keep(Regrade *regrade, const json_t *file, const Job *job, const json_t *old) {
    json_t *new = store_record(&regrade->store, "replay"), *weighted = json_deep_copy(new);
    remove(job->record_path);
    score_apply(weighted, &regrade->course);
    print_comparison(&regrade->course, old, weighted);
    bool is_whole = score_of(new, &regrade->course).not_graded == 0;
    regrade->not_graded += !is_whole;
    if (regrade->options.keep && is_whole)
        keep(regrade, file, *job, new);
    else if (regrade->options.keep)
        printf("The new verdict is not whole, so the old one stands.\n");
    json_decref(weighted);
    json_decref(new);
}

static void replay(Regrade *regrade, const Exercise *exercise, const Grade *grade) {
    const Course *course = &regrade->course;
    json_t *old = gradebook_record(&regrade->book, &(Grade){.counted = grade->file});
    char *file = store_file_path(&regrade->store, grade->file),
         *record = store_record_path(&regrade->store, "replay");
    Job job = {exercise->name,
               file,
               old ? (uint64_t)field_number(old, "seed") : store_seed(&regrade->store, course),
               old ? field_text(old, "device") : course->scoring.device,
               course->scoring.weights[CRITERION_SPEED] == 0,
               record};
    // A verdict that measured speed keeps doing so, in case speed is given a weight again.
    job.skip_speed &= json_object_get(old, "timing") == NULL;
    printf("%s: %s, seed %llu, device %s\n", exercise->name, field_text(grade->file, "path"),
           (unsigned long long)job.seed, job.device);
    if (strcmp(sha256_of_file(file).hex, field_text(grade->file, "sha256")) != 0)
        text_add(&regrade->error,
                 "%s is missing or damaged. Running `grader class` on its download restores it.",
                 file);
    else if (!runner_run(&(Runner){1, {.allow_no_sandbox = regrade->options.no_sandbox}, job_run},
                         &job, 1))
        text_add(&regrade->error, "grading stopped, and no grade has changed.");
    else
        show_and_keep(regrade, grade->file, &job, old);
    if (grade->has_set_points)
        printf("overrides.csv sets this chapter to %g points, whatever the verdict.\n",
               grade->points);
    regrade->replayed++;
    json_decref(old);
    free(record);
    free(file);
}

static bool replay_student(Regrade *regrade) {
    const StringList *operands = &regrade->options.operands;
    const Student *student = gradebook_find(&regrade->book, operands->items[0], &regrade->error);
    const Exercise *only = operands->count > 1 ? syllabus_find(operands->items[1]) : NULL;
    if (student == NULL)
        return false;
    for (size_t c = 0; c < regrade->book.chapter_count && regrade->error.length == 0; c++)
        if (student->grades[c].file != NULL &&
            (operands->count == 1 || (only != NULL && regrade->book.chapters[c] == only)))
            replay(regrade, regrade->book.chapters[c], &student->grades[c]);
    if (regrade->replayed == 0)
        text_add(&regrade->error, "no file of %s's is stored%s%s.", student->person->label,
                 operands->count > 1 ? " for " : "", operands->count > 1 ? operands->items[1] : "");
    return regrade->error.length == 0;
}

static int conclude(Regrade *regrade) {
    int code = regrade->not_graded > 0 ? GRADER_NOT_GRADED : GRADER_DONE;
    if (!regrade->options.keep) {
        printf("No grade has changed. --keep makes the new verdicts the grades.\n");
        return code;
    }
    Backlog backlog = backlog_find(&regrade->store, &regrade->course);
    backlog_free(&backlog);
    publish(&regrade->store, &regrade->course, &regrade->error);
    return code;
}

int command_regrade(int count, char **arguments) {
    Regrade regrade = {.store.lock = -1};
    Options *options = &regrade.options;
    int code = GRADER_REFUSED;
    if (options_read(count, arguments, "out keep no-sandbox", options, &regrade.error) &&
        (options->out == NULL || options->operands.count < 1 || options->operands.count > 2))
        text_add(&regrade.error, "usage: grader regrade STUDENT [CHAPTER] --out DIR");
    if (regrade.error.length == 0 &&
        store_open(&regrade.store, options->out, false, &regrade.error) &&
        store_read_course(&regrade.store, &regrade.course, &regrade.error) &&
        gradebook_read(&regrade.book, &regrade.store, &regrade.course, &regrade.error) &&
        options_check_sandbox(options, (const char *[]){regrade.store.folder, NULL},
                              &regrade.error) &&
        replay_student(&regrade))
        code = conclude(&regrade);
    gradebook_free(&regrade.book);
    course_free(&regrade.course);
    store_close(&regrade.store);
    options_free(options);
    return options_conclude(code, &regrade.error);
}
