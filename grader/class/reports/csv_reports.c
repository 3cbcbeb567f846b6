#include "grader/class/reports/csv_reports.h"

#include <math.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/intake/identity.h"
#include "grader/class/intake/worksheet.h"
#include "grader/class/policy/roster.h"
#include "grader/class/support/csv.h"
#include "grader/class/support/string_map.h"
#include "grader/course/course.h"
#include "grader/engine/grade.h"

// Moodle refuses a worksheet that lacks this column.
#define MODIFIED_HEADING "Last modified (grade)"

// A spreadsheet treats a blank cell as 0, so an unknown grade is written in words.
static void add_points(StringList *cells, bool is_known, double points) {
    if (is_known)
        strings_add(cells, "%.10g", points);
    else
        strings_add(cells, "not graded");
}

static void add_grade(StringList *cells, bool is_excused, bool is_known, double points) {
    if (is_excused)
        strings_add(cells, "excused");
    else
        add_points(cells, is_known, points);
}

static bool is_importable(GradeTotal total) {
    return total.is_known && total.is_submitted && !total.is_held && !total.is_excused;
}

static void add_total(StringList *cells, const Gradebook *book, const Student *student,
                      const LedgerAssignment *assignment) {
    GradeTotal total = gradebook_total(book, student, assignment);
    add_grade(cells, total.is_excused, total.is_known, total.points);
}

// Every student has the same hand-marked items.
static void add_item_names(StringList *cells, const Gradebook *book, const Student *student) {
    const Ledger *ledger = &book->store->ledger;
    for (size_t a = 0; a < ledger->assignment_count; a++)
        for (size_t i = 0; i < student->assignments[a].item_count; i++)
            strings_add(cells, "%s/%s", ledger->assignments[a].name,
                        student->assignments[a].items[i].item->name);
}

static void add_items(StringList *cells, const Gradebook *book, const Student *student) {
    for (size_t a = 0; a < book->store->ledger.assignment_count; a++) {
        for (size_t i = 0; i < student->assignments[a].item_count; i++) {
            const ItemGrade *item = &student->assignments[a].items[i];
            add_grade(cells, item->is_excused, item->is_known, item->points);
        }
    }
}

void grades_csv_write(const Gradebook *book, FILE *file) {
    StringList cells = {0};
    strings_add(&cells, "student");
    for (size_t c = 0; c < book->chapter_count; c++)
        strings_add(&cells, "%s", book->chapters[c]->name);
    if (book->student_count > 0)
        add_item_names(&cells, book, book->sorted[0]);
    strings_add(&cells, "total");
    csv_row_write(file, &cells);
    for (size_t i = 0; i < book->student_count; i++) {
        const Student *student = book->sorted[i];
        strings_add(&cells, "%s", student->person->label);
        for (size_t c = 0; c < book->chapter_count; c++) {
            const Grade *grade = &student->grades[c];
            add_grade(&cells, grade->is_excused, grade->is_known, grade->points);
        }
        add_items(&cells, book, student);
        add_total(&cells, book, student, NULL);
        csv_row_write(file, &cells);
    }
}

void assignments_csv_write(const Gradebook *book, FILE *file) {
    const Ledger *ledger = &book->store->ledger;
    StringList cells = {0};
    strings_split(&cells, "student name id email section");
    for (size_t a = 0; a < ledger->assignment_count; a++)
        strings_add(&cells, "%s", ledger->assignments[a].name);
    strings_add(&cells, "total");
    csv_row_write(file, &cells);
    for (size_t i = 0; i < book->student_count; i++) {
        const Person *person = book->sorted[i]->person;
        const char *details[] = {person->label, person->name, person->id, person->email,
                                 person->section};
        for (size_t d = 0; d < COUNT_OF(details); d++)
            strings_add(&cells, "%s", details[d]);
        for (size_t a = 0; a < ledger->assignment_count; a++)
            add_total(&cells, book, book->sorted[i], &ledger->assignments[a]);
        add_total(&cells, book, book->sorted[i], NULL);
        csv_row_write(file, &cells);
    }
}

static void write_canvas_row(FILE *file, const char *student, const char *id, const char *section,
                             const char *last) {
    StringList cells = {0};
    const char *all[] = {student, id, section, last};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        strings_add(&cells, "%s", all[i]);
    csv_row_write(file, &cells);
}

bool canvas_csv_write(const Gradebook *book, const LedgerAssignment *assignment, FILE *file) {
    const Assignment *rules = course_find_assignment(book->course, assignment->name);
    write_canvas_row(file, "Student", "ID", "Section",
                     rules && rules->canvas_column ? rules->canvas_column : assignment->name);
    bool is_canvas = false;
    for (size_t i = 0; i < book->student_count; i++) {
        const Person *person = book->sorted[i]->person;
        GradeTotal total = gradebook_total(book, book->sorted[i], assignment);
        char points[32];
        snprintf(points, sizeof points, "%.10g", total.most);
        if (i == 0)
            write_canvas_row(file, "    Points Possible", "", "", points);
        snprintf(points, sizeof points, "%.10g", total.points);
        if (*person->canvas_id != '\0' && (is_importable(total) || total.is_excused))
            write_canvas_row(file, *person->name != '\0' ? person->name : person->label,
                             person->canvas_id, person->section, total.is_excused ? "EX" : points);
        is_canvas |= *person->canvas_id != '\0';
    }
    return is_canvas;
}

// The student's participant id, or NULL. Moodle gives a student a new one for each assignment.
static const char *participant_of(const Student *student, const LedgerAssignment *assignment) {
    for (size_t i = student->submitter_count; i-- > 0;) {
        const Submitter *submitter = student->submitters[i];
        if (submitter->identity.layout == LAYOUT_MOODLE &&
            submitter_find_entry(submitter, assignment->name) != NULL)
            return submitter->identity.id;
    }
    return NULL;
}

// Without a worksheet: the columns that Moodle needs, under their English names.
static bool write_minimal_worksheet(const Gradebook *book, const LedgerAssignment *assignment,
                                    FILE *file) {
    fputs("Identifier,Full name,Grade,Maximum grade," MODIFIED_HEADING "\n", file);
    bool is_moodle = false;
    for (size_t i = 0; i < book->student_count; i++) {
        const char *participant = participant_of(book->sorted[i], assignment);
        GradeTotal total = gradebook_total(book, book->sorted[i], assignment);
        is_moodle |= participant != NULL;
        if (participant == NULL || !is_importable(total))
            continue;
        StringList cells = {0};
        strings_add(&cells, "Participant %s", participant);
        strings_add(&cells, "%s", book->sorted[i]->person->name);
        add_points(&cells, true, fmin(total.points, total.most));
        add_points(&cells, true, total.most);
        strings_add(&cells, "-");
        csv_row_write(file, &cells);
    }
    return is_moodle;
}

typedef struct {
    size_t grade_column;
    size_t comment_column; // The instructor's own text. SIZE_MAX if there is none.
    bool lacks_modified;   // The column MODIFIED_HEADING must be added.
} WorksheetForm;

// In another language Moodle's order is assumed: the time of submission, the students' online text,
// the time of grading, and last the comments.
static WorksheetForm form_of(const Worksheet *worksheet) {
    CsvRow headings = {.cells = worksheet->headings};
    bool is_english = csv_row_find(&headings, "maximumgrade") >= 0;
    size_t last = headings.cells.count - 1;
    int comments = csv_row_find(&headings, "feedbackcomments");
    return (WorksheetForm){
        .grade_column = worksheet->grade_column,
        .comment_column = comments >= 0                                       ? (size_t)comments
                          : !is_english && last > worksheet->submitted_column ? last
                                                                              : SIZE_MAX,
        .lacks_modified = is_english && csv_row_find(&headings, "lastmodifiedgrade") < 0};
}

// `grade` is NULL for the row of headings.
static void write_worksheet_row(FILE *file, const WorksheetForm *form, const StringList *row,
                                const double *grade) {
    StringList cells = {0};
    for (size_t i = 0; i < row->count; i++) {
        if (grade != NULL && i == form->grade_column)
            strings_add(&cells, "%.2f", *grade);
        else
            strings_add(&cells, "%s", row->items[i]);
    }
    if (form->lacks_modified)
        strings_add(&cells, "%s", grade != NULL ? "-" : MODIFIED_HEADING);
    csv_row_write_trusting(file, &cells, form->comment_column);
}

static StringMap index_rows_by_email(const Worksheet *worksheet) {
    StringMap index = {0};
    for (size_t r = 0; r < worksheet->row_count; r++)
        for (size_t i = 0; i < worksheet->rows[r].cells.count; i++)
            if (strchr(worksheet->rows[r].cells.items[i], '@'))
                string_map_set(&index, worksheet->rows[r].cells.items[i], (long)r);
    return index;
}

// A student whose work did not come through Moodle is found by email address.
static const WorksheetRow *find_row(const LedgerAssignment *assignment, const StringMap *by_email,
                                    const Student *student) {
    const char *participant = participant_of(student, assignment);
    if (participant != NULL)
        return worksheet_find_row(&assignment->worksheet, participant);
    long index = string_map_get(by_email, student->person->email);
    return index != STRING_MAP_ABSENT ? &assignment->worksheet.rows[index] : NULL;
}

bool moodle_csv_write(const Gradebook *book, const LedgerAssignment *assignment, FILE *file) {
    const Worksheet *worksheet = &assignment->worksheet;
    if (!worksheet_exists(worksheet))
        return write_minimal_worksheet(book, assignment, file);
    WorksheetForm form = form_of(worksheet);
    write_worksheet_row(file, &form, &worksheet->headings, NULL);
    StringMap by_email = index_rows_by_email(worksheet);
    for (size_t i = 0; i < book->student_count; i++) {
        const WorksheetRow *row = find_row(assignment, &by_email, book->sorted[i]);
        GradeTotal total = gradebook_total(book, book->sorted[i], assignment);
        if (row == NULL || !is_importable(total) || total.most == 0)
            continue;
        // Moodle skips a grade above the maximum, which a bonus can give.
        double grade = fmin(total.points / total.most, 1) * worksheet_maximum(worksheet, row);
        write_worksheet_row(file, &form, &row->cells, &grade);
    }
    string_map_free(&by_email);
    return true;
}
