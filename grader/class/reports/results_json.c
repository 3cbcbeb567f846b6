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

static json_t *verdict_or_null(const Gradebook *book, const Grade *grade, size_t chapter) {
    VerdictRecord record;
    if (!gradebook_load_record(book, grade, &record))
        return json_null();
    json_t *object = record_to_json(&record, gradebook_criteria_weights(book, chapter));
    record_free(&record);
    return object;
}

static json_t *marks_to_json(const MarkList *marks) {
    json_t *list = json_array();
    for (const Mark *mark = marks->items; mark < marks->items + marks->count; mark++)
        json_array_append_new(list, json_pack("{ss sf ss}", "kind", mark_kind_names[mark->kind],
                                              "points", mark->points, "comment", mark->comment));
    return list;
}

static json_t *grade_to_json(const Gradebook *book, const Grade *grade, size_t chapter) {
    const char *status = grade->is_excused          ? "excused"
                         : grade->points_overridden ? "overridden"
                         : !grade->is_known         ? "not graded"
                         : grade->work != NULL      ? "graded"
                                                    : "missing";
    SubmittedFile file = grade->counted != NULL ? grade->counted->file : (SubmittedFile){0};
    DateText when = date_text(file.submitted_at);
    return json_pack("{ss so si sf ss? so? so? ss? so si sb sb sb so}", "status", status, "points",
                     points_or_null(grade->is_known, grade->points), "days_late", grade->days_late,
                     "late_percent", grade->late_percent, "override_reason", grade->override_reason,
                     "file", value_of_text(file.path), "sha256",
                     value_unless_empty(file.sha256.hex), "submitted_at",
                     file.submitted_at != 0 ? when.chars : NULL, "verdict",
                     verdict_or_null(book, grade, chapter), "slip_days", grade->slip_days,
                     "cut_off", grade->is_cut_off, "held", grade->is_held, "dropped",
                     grade->is_dropped, "marks", marks_to_json(&grade->marks));
}

static json_t *assignment_to_json(const AssignmentGrade *grade) {
    json_t *items = json_object();
    for (const ItemGrade *item = grade->items; item < grade->items + grade->item_count; item++)
        json_object_set_new(items, item->item->name,
                            json_pack("{so sf sb so}", "points",
                                      points_or_null(item->is_known, item->points), "out_of",
                                      item->item->most, "excused", item->is_excused, "marks",
                                      marks_to_json(&item->marks)));
    const GradeTotal *total = &grade->total;
    return json_pack("{so sf sb sb sb ss? so so}", "total",
                     points_or_null(total->is_known, total->points), "out_of", total->most, "held",
                     total->is_held, "excused", total->is_excused, "dropped", grade->is_dropped,
                     "team", grade->team, "items", items, "marks", marks_to_json(&grade->marks));
}

static json_t *student_to_json(const Gradebook *book, const Student *student) {
    json_t *chapters = json_object();
    for (size_t c = 0; c < book->chapter_count; c++)
        json_object_set_new(chapters, book->chapters[c]->name,
                            grade_to_json(book, &student->grades[c], c));
    const Ledger *ledger = &book->store->ledger;
    json_t *assignments = json_object();
    for (size_t a = 0; a < ledger->assignment_count; a++)
        json_object_set_new(assignments, ledger->assignments[a].name,
                            assignment_to_json(&student->assignments[a]));
    const Person *person = student->person;
    GradeTotal total = gradebook_total(book, student, NULL);
    return json_pack("{ss ss ss ss so sf so so so}", "student", person->label, "name", person->name,
                     "id", person->id, "email", person->email, "total",
                     points_or_null(total.is_known, total.points), "out_of", total.most, "notes",
                     value_of_notes(&student->notes), "chapters", chapters, "assignments",
                     assignments);
}

static json_t *weights_to_json(const Gradebook *book) {
    json_t *weights = json_object();
    for (size_t c = 0; c < book->chapter_count; c++) {
        const char *chapter = book->chapters[c]->name;
        json_object_set_new(weights, chapter, json_real(gradebook_weight(book, c)));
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
