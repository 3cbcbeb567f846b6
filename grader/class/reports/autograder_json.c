#include "grader/class/reports/autograder_json.h"

#include <jansson.h>
#include <string.h>
#include <time.h>

#include "grader/class/support/json_field.h"
#include "grader/course/date.h"

bool gradescope_results_save(const char *path, const char *message, const GradescopeTest *tests,
                             size_t count) {
    json_t *list = json_array();
    for (const GradescopeTest *test = tests; test < tests + count; test++)
        json_array_append_new(list,
                              json_pack("{so sf sf ss so ss ss}", "name", value_of_text(test->name),
                                        "score", test->score, "max_score", test->max_score,
                                        "status", test->passed ? "passed" : "failed", "output",
                                        value_of_text(test->output), "output_format", "text",
                                        "visibility", "visible"));
    return value_save(json_pack("{so ss ss so}", "output", value_of_text(message), "output_format",
                                "text", "stdout_visibility", "hidden", "tests", list),
                      path);
}

// A submission whose autograder failed has no tests, so one that cannot be read is skipped.
static bool read_test(json_t *submission, const char *name, GradescopeTest *test) {
    Text problem = {0};
    JsonField root = field_root(submission, &problem), results = field_required(&root, "results");
    JsonField tests = field_required(&results, "tests"), item = field_first_item(&tests);
    while (item.value != NULL && strcmp(field_text(field_required(&item, "name")), name) != 0)
        field_next(&item);
    double score = field_number(field_required(&item, "score"));
    double max_score = field_number(field_required(&item, "max_score"));
    bool found = problem.length == 0;
    if (found) {
        test->score = score;
        test->max_score = max_score;
    }
    text_free(&problem);
    return found;
}

static time_t submission_time(const json_t *submission) {
    const char *text = json_string_value(json_object_get(submission, "submission_time"));
    time_t when;
    return text != NULL && date_read(text, &when) ? when : 0;
}

bool gradescope_find_earlier(const char *metadata_path, const char *name, GradescopeTest *test) {
    json_t *metadata = json_load_file(metadata_path, 0, NULL);
    json_t *submissions = json_object_get(metadata, "previous_submissions");
    bool found = false;
    time_t latest = 0;
    for (size_t i = 0; i < json_array_size(submissions); i++) {
        json_t *submission = json_array_get(submissions, i);
        if (submission_time(submission) >= latest && read_test(submission, name, test)) {
            latest = submission_time(submission);
            found = true;
        }
    }
    json_decref(metadata);
    return found;
}

void autolab_print_score(const char *chapter, double points, FILE *file) {
    fprintf(file, "{\"scores\":{\"%s\":%g}}\n", chapter, points);
}
