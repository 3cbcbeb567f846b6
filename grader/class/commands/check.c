// `grader check`: one file, in the sandbox, for a person or for another program.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/commands/commands.h"
#include "grader/class/commands/options.h"
#include "grader/class/ledger/record.h"
#include "grader/class/ledger/record_json.h"
#include "grader/class/policy/tampering.h"
#include "grader/class/reports/autograder_json.h"
#include "grader/class/schedule/job.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"
#include "grader/course/course.h"
#include "grader/course/course_file.h"
#include "grader/course/number.h"
#include "grader/engine/grade.h"

static bool describe_job(const ExerciseList *exercises, const CommandOptions *options,
                         const Course *course, Job *job, Text *error) {
    if (options->operands.count != 2) {
        text_add(error, "usage: grader check CHAPTER FILE. See `grader check --help`.");
        return false;
    }
    const Exercise *exercise = exercises_find(exercises, options->operands.items[0]);
    const uint64_t *fixed_seed = course_fixed_seed(
        course, exercise != NULL ? course_assignment_of(course, exercise->name) : NULL);
    *job = (Job){.chapter = exercise != NULL ? exercise->name : NULL,
                 .shows_private = options->show_hidden,
                 .private_folder = exercises->private_folder,
                 .file = options->operands.items[1],
                 .seed = fixed_seed != NULL ? *fixed_seed : grade_draw_seed(),
                 .device = options->device != NULL ? options->device : course->scoring.device,
                 .skip_speed = course->scoring.weights[CRITERION_SPEED] == 0};
    if (exercise == NULL)
        text_add(error, "there is no chapter \"%s\". `make progress` lists them.",
                 options->operands.items[0]);
    else if (options->seed != NULL && !seed_read(options->seed, &job->seed))
        text_add(error, "--seed: expected a whole number of at most 15 digits, got \"%s\".",
                 options->seed);
    else if (!device_is_known(job->device))
        text_add(error,
                 "--device: expected auto, gpu, sim or a profile of the simulator, got \"%s\".",
                 job->device);
    else if (!file_exists(job->file))
        text_add(error, "cannot read %s: %s", job->file, strerror(errno));
    return error->length == 0;
}

static void print_json(const Exercise *exercise, const Job *job, const VerdictRecord *record,
                       const double *weights) {
    char *source = file_read(job->file, SOURCE_LIMIT_BYTES, NULL);
    NoteList flags = {0};
    tampering_find(exercise, source != NULL ? source : "", &flags);
    record_print(record, weights, &flags, stdout);
    notes_free(&flags);
    free(source);
}

static void print_report(const VerdictRecord *record, const double *weights) {
    char *report = record_report(record, weights);
    fputs(report, stdout);
    free(report);
}

static int check(const ExerciseList *exercises, const CommandOptions *options, const Course *course,
                 const Job *job) {
    const double *weights = course->scoring.weights;
    VerdictRecord record = job_grade(
        job, &(JobContext){.root = exercises->root, .allow_no_sandbox = options->no_sandbox});
    Score score = score_weigh(record.criteria, weights);
    if (options->json)
        print_json(exercises_find(exercises, job->chapter), job, &record, weights);
    else
        print_report(&record, weights);
    record_free(&record);
    // Autolab would record any number as the grade, so a chapter that was not graded gets no line.
    if (options->autolab && score.not_graded == 0)
        autolab_print_score(job->chapter, score.earned, stdout);
    // The two parts are rounded separately, so their sum may be 0.01 short.
    bool lost_points = score_round(score.earned + score.not_graded + 0.01) < CHAPTER_POINTS;
    return lost_points ? GRADER_WORK_TO_DO : score.not_graded > 0 ? GRADER_NOT_GRADED : GRADER_DONE;
}

int command_check(const ExerciseList *exercises, int count, char **arguments) {
    CommandOptions options;
    Course course = {0};
    ExerciseList with_private = {0};
    Job job;
    Text error = {0};
    int code = GRADER_REFUSED;
    if (options_read(count, arguments, "json autolab course device seed no-sandbox show-hidden",
                     &options, &error) &&
        course_file_read(exercises->root, options.course, &course, &error)) {
        with_private = exercises_load_with(exercises->root, course.private_folder);
        if (describe_job(&with_private, &options, &course, &job, &error) &&
            options_check_sandbox(&options, exercises->root, (const char *[]){NULL}, &error))
            code = check(&with_private, &options, &course, &job);
    }
    exercises_free(&with_private);
    course_free(&course);
    options_free(&options);
    return options_report_error(code, &error);
}
