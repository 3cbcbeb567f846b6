#include "grader/class/export.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/version.h"
#include "grader/class/json.h"
#include "grader/class/score.h"
#include "grader/class/table.h"
#include "grader/class/worksheet.h"
#include "grader/course/date.h"

// A spreadsheet's arithmetic takes a blank for a zero, so the cell holds words.
static void add_points(StringList *cells, bool is_known, double points) {
    if (is_known)
        strings_add(cells, "%.10g", points);
    else
        strings_add(cells, "not graded");
}

static json_t *assignments_of(const Gradebook *book) {
    return json_object_get(book->store->ledger, "assignments");
}

static void add_total(StringList *cells, const Gradebook *book, const Student *student,
                      const json_t *assignment) {
    Total total = gradebook_total(book, student, json_object_get(assignment, "chapters"));
    add_points(cells, total.is_known, total.points);
}

void export_grades(const Gradebook *book, FILE *file) {
    StringList cells = {0};
    strings_add(&cells, "student");
    for (size_t c = 0; c < book->chapter_count; c++)
        strings_add(&cells, "%s", book->chapters[c]->name);
    strings_add(&cells, "total");
    row_write(file, &cells);
    for (size_t i = 0; i < book->student_count; i++) {
        const Student *student = book->sorted[i];
        strings_add(&cells, "%s", student->person->label);
        for (size_t c = 0; c < book->chapter_count; c++)
            add_points(&cells, student->grades[c].is_known, student->grades[c].points);
        add_total(&cells, book, student, NULL);
        row_write(file, &cells);
    }
}

void export_assignments(const Gradebook *book, FILE *file) {
    StringList cells = {0};
    strings_split(&cells, "student name id email section");
    const char *name;
    json_t *assignment;
    json_object_foreach(assignments_of(book), name, assignment)
        strings_add(&cells, "%s", name);
    strings_add(&cells, "total");
    row_write(file, &cells);
    for (size_t i = 0; i < book->student_count; i++) {
        const Person *person = book->sorted[i]->person;
        const char *known[] = {person->label, person->name,    person->id,
                               person->email, person->section, NULL};
        for (const char **each = known; *each != NULL; each++)
            strings_add(&cells, "%s", *each);
        json_object_foreach(assignments_of(book), name, assignment)
            add_total(&cells, book, book->sorted[i], assignment);
        add_total(&cells, book, book->sorted[i], NULL);
        row_write(file, &cells);
    }
}

static json_t *points_or_null(bool is_known, double points) {
    return is_known ? json_real(points) : json_null();
}

static json_t *describe_grade(const Gradebook *book, const Grade *grade) {
    const char *status = grade->has_set_points ? "overridden"
                         : !grade->is_known    ? "not graded"
                         : grade->file         ? "graded"
                                               : "missing";
    time_t submitted_at = (time_t)field_number(grade->counted, "submitted_at");
    DateText when = date_text(submitted_at);
    return json_pack("{ss so si sf ss? sO? sO? ss? so?}", "status", status, "points",
                     points_or_null(grade->is_known, grade->points), "days_late", grade->days_late,
                     "late_percent", grade->late_percent, "override_reason", grade->reason, "file",
                     json_object_get(grade->counted, "path"), "sha256",
                     json_object_get(grade->counted, "sha256"), "submitted_at",
                     submitted_at ? when.chars : NULL, "verdict", gradebook_record(book, grade));
}

static json_t *describe_student(const Gradebook *book, const Student *student) {
    const Person *person = student->person;
    Total total = gradebook_total(book, student, NULL);
    json_t *all = json_pack("{ss ss ss ss so sf sO s{}}", "student", person->label, "name",
                            person->name, "id", person->id, "email", person->email, "total",
                            points_or_null(total.is_known, total.points), "out_of", total.most,
                            "notes", student->notes, "chapters");
    for (size_t c = 0; c < book->chapter_count; c++)
        json_object_set_new(field_object(all, "chapters"), book->chapters[c]->name,
                            describe_grade(book, &student->grades[c]));
    return all;
}

static void write_value(FILE *file, const char *before, json_t *value) {
    fputs(before, file);
    json_dumpf(value, file, JSON_STYLE | JSON_ENCODE_ANY);
    json_decref(value);
}

// One student at a time, so that a large class is never all in memory.
void export_results(const Gradebook *book, FILE *file) {
    fprintf(file, "{\"version\": %d,\n\"workbook\": \"%s\"", RESULTS_VERSION, WORKBOOK_VERSION);
    write_value(file, ",\n\"course\": ", value_text(book->course->name));
    json_t *weights = json_object();
    for (size_t c = 0; c < book->chapter_count; c++)
        json_object_set_new(
            weights, book->chapters[c]->name,
            json_real(course_chapter_weight(book->course, book->chapters[c]->name)));
    write_value(file, ",\n\"weights\": ", weights);
    write_value(file, ",\n\"notes\": ", json_incref(book->notes));
    fputs(",\n\"students\": [", file);
    for (size_t i = 0; i < book->student_count; i++)
        write_value(file, i ? ",\n" : "\n", describe_student(book, book->sorted[i]));
    fputs("\n]}\n", file);
}

static Total assignment_total(const Gradebook *book, const Student *student,
                              const char *assignment) {
    return gradebook_total(
        book, student,
        json_object_get(json_object_get(assignments_of(book), assignment), "chapters"));
}

static void write_canvas_row(FILE *file, const char *student, const char *id, const char *section,
                             const char *last) {
    StringList cells = {0};
    const char *all[] = {student, id, section, last, NULL};
    for (const char **each = all; *each != NULL; each++)
        strings_add(&cells, "%s", *each);
    row_write(file, &cells);
}

bool export_canvas(const Gradebook *book, const char *assignment, FILE *file) {
    const Assignment *described = course_find_assignment(book->course, assignment);
    write_canvas_row(file, "Student", "ID", "Section",
                     described && described->canvas_column ? described->canvas_column : assignment);
    bool is_canvas = false;
    for (size_t i = 0; i < book->student_count; i++) {
        const Person *person = book->sorted[i]->person;
        Total total = assignment_total(book, book->sorted[i], assignment);
        char points[32];
        snprintf(points, sizeof points, "%.10g", total.most);
        if (i == 0)
            write_canvas_row(file, "    Points Possible", "", "", points);
        snprintf(points, sizeof points, "%.10g", total.points);
        if (*person->canvas_id != '\0' && total.is_known && total.is_submitted)
            write_canvas_row(file, person->name, person->canvas_id, person->section, points);
        is_canvas |= *person->canvas_id != '\0';
    }
    return is_canvas;
}

// The student's number in this assignment, or NULL. Moodle gives each assignment its own.
static const char *participant_of(const Student *student, const char *assignment) {
    for (size_t i = json_array_size(student->senders); i-- > 0;) {
        const json_t *sender = json_array_get(student->senders, i);
        if (!strcmp(field_text(sender, "layout"), "moodle") &&
            json_object_get(json_object_get(sender, "notes"), assignment))
            return field_text(sender, "id");
    }
    return NULL;
}

// Without a worksheet, the columns that Moodle needs, as it names them in English.
static bool export_bare_worksheet(const Gradebook *book, const char *assignment, FILE *file) {
    fputs("Identifier,Full name,Grade,Maximum grade\n", file);
    bool is_moodle = false;
    for (size_t i = 0; i < book->student_count; i++) {
        const char *participant = participant_of(book->sorted[i], assignment);
        Total total = assignment_total(book, book->sorted[i], assignment);
        is_moodle |= participant != NULL;
        if (participant == NULL || !total.is_known || !total.is_submitted)
            continue;
        StringList cells = {0};
        strings_add(&cells, "Participant %s", participant);
        strings_add(&cells, "%s", book->sorted[i]->person->name);
        add_points(&cells, true, total.points);
        add_points(&cells, true, total.most);
        row_write(file, &cells);
    }
    return is_moodle;
}

static void write_worksheet_row(FILE *file, const json_t *row, long grade_column, double grade) {
    StringList cells = {0};
    for (long i = 0; i < (long)json_array_size(row); i++) {
        if (i == grade_column)
            strings_add(&cells, "%.2f", grade);
        else
            strings_add(&cells, "%s", json_string_value(json_array_get(row, i)));
    }
    row_write(file, &cells);
}

// A student whose work came some other way is found by their address.
static json_t *rows_by_address(const json_t *worksheet) {
    json_t *index = json_object(), *row, *cell;
    const char *participant;
    size_t i;
    json_object_foreach(json_object_get(worksheet, "rows"), participant, row)
        json_array_foreach(row, i, cell)
            if (strchr(json_string_value(cell), '@'))
                json_object_set(index, json_string_value(cell), row);
    return index;
}

bool export_moodle(const Gradebook *book, const char *assignment, FILE *file) {
    const json_t *worksheet =
        json_object_get(json_object_get(assignments_of(book), assignment), "worksheet");
    if (worksheet == NULL)
        return export_bare_worksheet(book, assignment, file);
    write_worksheet_row(file, json_object_get(worksheet, "headings"), -1, 0);
    json_t *by_address = rows_by_address(worksheet);
    for (size_t i = 0; i < book->student_count; i++) {
        const Student *student = book->sorted[i];
        const char *participant = participant_of(student, assignment);
        const json_t *row = participant
                                ? json_object_get(json_object_get(worksheet, "rows"), participant)
                                : json_object_get(by_address, student->person->email);
        Total total = assignment_total(book, student, assignment);
        if (row != NULL && total.is_known && total.is_submitted && total.most > 0)
            write_worksheet_row(file, row, (long)field_number(worksheet, "grade_column"),
                                total.points / total.most * worksheet_maximum(worksheet, row));
    }
    json_decref(by_address);
    return true;
}
