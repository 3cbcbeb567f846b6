// `grader check`: one file, in the sandbox, for a person or for another program.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/commands.h"
#include "grader/class/flags.h"
#include "grader/class/job.h"
#include "grader/class/json.h"
#include "grader/class/options.h"
#include "grader/class/score.h"
#include "grader/class/syllabus.h"
#include "grader/course/course_file.h"
#include "grader/course/date.h"
#include "grader/course/number.h"
#include "grader/engine/grade.h"

static bool describe_job(const Options *options, const Course *course, Job *job, Text *error) {
    if (options->operands.count != 2) {
        text_add(error, "usage: grader check CHAPTER FILE. See `grader check --help`.");
        return false;
    }
    const Exercise *exercise = syllabus_find(options->operands.items[0]);
    *job = (Job){exercise ? exercise->name : NULL,
                 options->operands.items[1],
                 course->has_seed ? course->seed : grade_draw_seed(),
                 options->device ? options->device : course->scoring.device,
                 course->scoring.weights[CRITERION_SPEED] == 0,
                 NULL};
    if (exercise == NULL)
        text_add(error, "there is no chapter \"%s\". `make progress` lists them.",
                 options->operands.items[0]);
    else if (options->seed != NULL && !seed_read(options->seed, &job->seed))
        text_add(error, "--seed takes a whole number of at most 15 digits.");
    else if (!device_is_known(job->device))
        text_add(error, "--device takes auto, gpu, sim or a profile of the simulator, not \"%s\".",
                 job->device);
    else if (!file_exists(job->file))
        text_add(error, "cannot read %s: %s", job->file, strerror(errno));
    return error->length == 0;
}

static void add_flags(json_t *record, const Job *job) {
    char *source = file_read(job->file, SOURCE_LIMIT_BYTES, NULL);
    flags_find_tampering(syllabus_find(job->chapter), source ? source : "",
                         field_list(record, "flags"));
    free(source);
}

// Autolab would record any number as the grade, so a chapter that was not graded gets no line.
static void print_autolab_line(const json_t *record, const Job *job) {
    if (field_number(record, "not_graded") == 0)
        printf("{\"scores\":{\"%s\":%g}}\n", job->chapter, field_number(record, "earned"));
}

static int check(const Options *options, const Course *course, const Job *job) {
    json_t *record = job_grade(job, &(JobSite){.allow_no_sandbox = options->no_sandbox});
    score_apply(record, course);
    add_flags(record, job);
    if (options->json) {
        json_dumpf(record, stdout, JSON_STYLE);
        printf("\n");
    } else {
        fputs(field_text(record, "report"), stdout);
    }
    if (options->autolab)
        print_autolab_line(record, job);
    double not_graded = field_number(record, "not_graded");
    bool lost_points =
        score_round(field_number(record, "earned") + not_graded + 0.01) < CHAPTER_POINTS;
    json_decref(record);
    return lost_points ? GRADER_WORK_TO_DO : not_graded > 0 ? GRADER_NOT_GRADED : GRADER_DONE;
}

int command_check(int count, char **arguments) {
    Options options;
    Course course = {0};
    Job job;
    Text error = {0};
    int code = GRADER_REFUSED;
    if (options_read(count, arguments, "json autolab course device seed no-sandbox", &options,
                     &error) &&
        course_file_read(syllabus_get()->root, options.course, &course, &error) &&
        describe_job(&options, &course, &job, &error) &&
        options_check_sandbox(&options, (const char *[]){NULL}, &error))
        code = check(&options, &course, &job);
    course_free(&course);
    options_free(&options);
    return options_conclude(code, &error);
}
