#include "grader/class/reports/results_json.h"

#include <jansson.h>

#include "common/base/version.h"
#include "grader/class/intake/submission.h"
#include "grader/class/ledger/record.h"
#include "grader/class/ledger/record_json.h"
#include "grader/class/policy/roster.h"
#include "grader/class/support/json_field.h"
#include "grader/course/course.h"
#include "grader/course/date.h"
#include "grader/engine/grade.h"

enum { RESULTS_VERSION = 1 };

static json_t *points_or_null(bool is_known, double points) {
    return is_known ? json_real(points) : json_null();
}

static json_t *verdict_or_null(const Gradebook *book, const Grade *grade) {
    VerdictRecord record;
    if (!gradebook_load_record(book, grade, &record))
        return json_null();
    json_t *object = record_to_json(&record, book->course->scoring.weights);
    record_free(&record);
    return object;
}

static json_t *grade_to_json(const Gradebook *book, const Grade *grade) {
    const char *status = grade->points_overridden ? "overridden"
                         : !grade->is_known       ? "not graded"
                         : grade->work != NULL    ? "graded"
                                                  : "missing";
    SubmittedFile file = grade->counted != NULL ? grade->counted->file : (SubmittedFile){0};
    DateText when = date_text(file.submitted_at);
    return json_pack(
        "{ss so si sf ss? so? so? ss? so}", "status", status, "points",
        points_or_null(grade->is_known, grade->points), "days_late", grade->days_late,
        "late_percent", grade->late_percent, "override_reason", grade->override_reason, "file",
        value_of_text(file.path), "sha256", value_unless_empty(file.sha256.hex), "submitted_at",
        file.submitted_at != 0 ? when.chars : NULL, "verdict", verdict_or_null(book, grade));
}

static json_t *student_to_json(const Gradebook *book, const Student *student) {
    json_t *chapters = json_object();
    for (size_t c = 0; c < book->chapter_count; c++)
        json_object_set_new(chapters, book->chapters[c]->name,
                            grade_to_json(book, &student->grades[c]));
    const Person *person = student->person;
    GradeTotal total = gradebook_total(book, student, NULL);
    return json_pack("{ss ss ss ss so sf so so}", "student", person->label, "name", person->name,
                     "id", person->id, "email", person->email, "total",
                     points_or_null(total.is_known, total.points), "out_of", total.most, "notes",
                     value_of_notes(&student->notes), "chapters", chapters);
}

static json_t *weights_to_json(const Gradebook *book) {
    json_t *weights = json_object();
    for (size_t c = 0; c < book->chapter_count; c++) {
        const char *chapter = book->chapters[c]->name;
        json_object_set_new(weights, chapter,
                            json_real(course_chapter_weight(book->course, chapter)));
    }
    return weights;
}

static void write_after(FILE *file, const char *text, json_t *value) {
    fputs(text, file);
    value_print(value, file);
}

// Writes one student at a time, so that a large class's records are never all in memory.
void results_json_write(const Gradebook *book, FILE *file) {
    fprintf(file, "{\"version\": %d,\n\"workbook\": \"%s\"", RESULTS_VERSION, WORKBOOK_VERSION);
    write_after(file, ",\n\"course\": ", value_of_text(book->course->name));
    write_after(file, ",\n\"weights\": ", weights_to_json(book));
    write_after(file, ",\n\"notes\": ", value_of_notes(&book->notes));
    fputs(",\n\"students\": [", file);
    for (size_t i = 0; i < book->student_count; i++)
        write_after(file, i ? ",\n" : "\n", student_to_json(book, book->sorted[i]));
    fputs("\n]}\n", file);
}
