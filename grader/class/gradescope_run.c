// `grader gradescope-run SUBMISSION RESULTS_FILE [--no-sandbox]`: grades every chapter of this
// workbook for one student, by the course.ini at its top, and writes Gradescope's results.json.
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/commands.h"
#include "grader/class/intake.h"
#include "grader/class/json.h"
#include "grader/class/parcel.h"
#include "grader/class/runner.h"
#include "grader/class/score.h"
#include "grader/class/syllabus.h"
#include "grader/course/course_file.h"
#include "grader/engine/grade.h"

enum { CORES = 2 };

typedef struct {
    Course course;
    const char *results_path;
    bool allow_no_sandbox;
    char *scratch;
    json_t *sender;
    json_t *results;
} Autograder;

// The container sees all of a large machine's cores, and is given the time of half of one.
static void keep_to_few_cores(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return;
    for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&cores) > CORES; core++)
        CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static void add_notes(Text *output, const json_t *notes) {
    for (size_t i = 0; i < json_array_size(notes); i++)
        text_add(output, "%s\n", field_text(json_array_get(notes, i), "text"));
}

// Points that were not graded are left out of max_score: neither earned nor lost.
static json_t *describe_test(const Autograder *autograder, const char *chapter, Score score,
                             const char *output) {
    double weight = course_chapter_weight(&autograder->course, chapter);
    double most = CHAPTER_POINTS - score.not_graded;
    bool passed = score.not_graded == 0 && score.earned >= most;
    return json_pack(
        "{so sf sf ss so ss ss}", "name",
        json_sprintf("%s%s", chapter, score.not_graded > 0 ? " (not fully graded)" : ""), "score",
        score_round(weight * score.earned), "max_score", score_round(weight * most), "status",
        passed ? "passed" : "failed", "output", value_text(output), "output_format", "text",
        "visibility", "visible");
}

static json_t *grade_file(const Autograder *autograder, const Exercise *exercise,
                          const char *sha256) {
    const Course *course = &autograder->course;
    char *file = text_format("%s/files/%s", autograder->scratch, sha256);
    char *record_path = text_format("%s/files/%s.json", autograder->scratch, exercise->name);
    // A student sees the seed and may submit again, so it is fresh unless the course fixes it.
    Job job = {.chapter = exercise->name,
               .file = file,
               .seed = course->has_seed ? course->seed : grade_draw_seed(),
               .device = course->scoring.device,
               .skip_speed = course->scoring.weights[CRITERION_SPEED] == 0 ||
                             !text_ends_with(exercise->file, ".cu"),
               .record_path = record_path};
    Runner runner = {
        .workers = 1, .site.allow_no_sandbox = autograder->allow_no_sandbox, .run = job_run};
    json_t *record = runner_run(&runner, &job, 1) ? json_load_file(record_path, 0, NULL) : NULL;
    if (record == NULL)
        record = job_failure(&job, "machine", "its verdict could not be stored");
    free(record_path);
    free(file);
    return record;
}

static json_t *test_chapter(const Autograder *autograder, const Exercise *exercise) {
    const json_t *sent =
        json_object_get(json_object_get(autograder->sender, "files"), exercise->name);
    const char *held = json_string_value(parcel_doubt(autograder->sender, exercise->name));
    Text output = {0};
    Score score = {0};
    add_notes(&output, json_object_get(sent, "notes"));
    if (*field_text(sent, "sha256") != '\0') {
        json_t *record = grade_file(autograder, exercise, field_text(sent, "sha256"));
        score = score_of(record, &autograder->course);
        score_apply(record, &autograder->course);
        text_add(&output, "%s", field_text(record, "report"));
        json_decref(record);
    } else if (held != NULL) {
        score.not_graded = CHAPTER_POINTS;
        text_add(&output, "Not graded: %s\n", held);
    } else {
        text_add(&output, "Your submission has no %s. `make submit` packs the right files.\n",
                 exercise->file);
    }
    json_t *test = describe_test(autograder, exercise->name, score, text_chars(&output));
    text_free(&output);
    return test;
}

static bool save(const Autograder *autograder, Text *error) {
    char *text = json_dumps(autograder->results, JSON_STYLE);
    bool saved = text != NULL && file_write(autograder->results_path, text, strlen(text));
    if (!saved)
        text_add(error, "cannot write %s: %s", autograder->results_path, strerror(errno));
    free(text);
    return saved;
}

// The file is whole at every moment, in case the platform's time runs out.
static bool grade_all(Autograder *autograder, Text *error) {
    const Syllabus *syllabus = syllabus_get();
    Text notes = {0};
    add_notes(&notes, json_object_get(autograder->sender, "notes"));
    autograder->results =
        json_pack("{so ss ss s[]}", "output", value_text(text_chars(&notes)), "output_format",
                  "text", "stdout_visibility", "hidden", "tests");
    text_free(&notes);
    json_t *tests = field_list(autograder->results, "tests");
    for (size_t i = 0; i < syllabus->count; i++)
        json_array_append_new(tests, describe_test(autograder, syllabus->exercises[i].name,
                                                   (Score){.not_graded = CHAPTER_POINTS},
                                                   "Not graded: the autograder stopped before it "
                                                   "finished this chapter. Tell your instructor."));
    bool saved = save(autograder, error);
    for (size_t i = 0; saved && i < syllabus->count; i++) {
        json_array_set_new(tests, i, test_chapter(autograder, &syllabus->exercises[i]));
        saved = save(autograder, error);
    }
    return saved;
}

static bool take_submission(Autograder *autograder, const char *submission, Text *error) {
    autograder->scratch = folder_make_scratch();
    if (autograder->scratch == NULL) {
        text_add(error, "cannot make a scratch folder: %s", strerror(errno));
        return false;
    }
    char *files = text_format("%s/files", autograder->scratch);
    folder_make(files);
    autograder->sender = intake_one(submission, files, error);
    free(files);
    return autograder->sender != NULL;
}

int command_gradescope_run(int count, char **arguments) {
    bool allow_no_sandbox = count == 4 && strcmp(arguments[3], "--no-sandbox") == 0;
    if (count != 3 && !allow_no_sandbox) {
        fprintf(stderr, "usage: grader gradescope-run SUBMISSION RESULTS_FILE [--no-sandbox]\n");
        return GRADER_REFUSED;
    }
    keep_to_few_cores();
    Autograder autograder = {.results_path = arguments[2], .allow_no_sandbox = allow_no_sandbox};
    Text error = {0};
    char *course_file = text_format("%s/course.ini", syllabus_get()->root);
    bool done = course_file_read(syllabus_get()->root, course_file, &autograder.course, &error) &&
                take_submission(&autograder, arguments[1], &error) &&
                grade_all(&autograder, &error);
    if (!done)
        fprintf(stderr, "grader: %s\n", text_chars(&error));
    if (autograder.scratch != NULL)
        folder_remove(autograder.scratch);
    json_decref(autograder.results);
    json_decref(autograder.sender);
    course_free(&autograder.course);
    free(autograder.scratch);
    free(course_file);
    text_free(&error);
    return done ? GRADER_DONE : GRADER_REFUSED;
}
