#include "grader/class/policy/overrides.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/support/csv.h"
#include "grader/class/support/escape.h"
#include "grader/class/support/exercises.h"
#include "grader/course/number.h"
#include "grader/engine/grade.h"

static const char headings[] = "student,chapter,points,days late,reason\n";

typedef struct {
    const char *student, *chapter, *points, *days, *reason;
} Override;

static bool is_headings(const CsvRow *row, const CsvRow *below) {
    (void)below;
    return csv_row_find(row, "student") >= 0 && csv_row_find(row, "chapter") >= 0 &&
           csv_row_find(row, "reason") >= 0 && csv_row_find(row, "points|dayslate") >= 0;
}

static Override read_row(const CsvTable *table, const CsvRow *row) {
    const CsvRow *top = &table->headings;
    return (Override){csv_row_cell(row, csv_row_find(top, "student")),
                      csv_row_cell(row, csv_row_find(top, "chapter")),
                      csv_row_cell(row, csv_row_find(top, "points")),
                      csv_row_cell(row, csv_row_find(top, "dayslate")),
                      csv_row_cell(row, csv_row_find(top, "reason"))};
}

static void set_grade(Grade *grade, const Override *override, Text *problem) {
    double points = 0, days = 0;
    if (*override->points && (!number_read(override->points, &points) || points > CHAPTER_POINTS))
        text_add(problem, "expected points from 0 to 10, got \"%s\".", override->points);
    else if (*override->days &&
             (!number_read(override->days, &days) || days > 1000 || days != (int)days))
        text_add(problem, "expected a whole number of days late, got \"%s\".", override->days);
    else if ((*override->points && grade->points_overridden) ||
             (*override->days && grade->days_overridden))
        text_add(problem, "an earlier row already decides this. Delete one of them.");
    if (*override->points)
        grade->points_overridden = true, grade->points = score_round(points);
    if (*override->days)
        grade->days_overridden = true, grade->days_late = (int)days;
    char *reasons = text_format("%s%s%s", grade->override_reason ? grade->override_reason : "",
                                grade->override_reason ? "; " : "", override->reason);
    free(grade->override_reason);
    grade->override_reason = escape_line(reasons);
    free(reasons);
}

// Days late may be given for a whole assignment at once.
static void apply(Gradebook *book, Student *student, const Override *override, Text *problem) {
    const LedgerAssignment *assignment =
        *override->points ? NULL : ledger_find_assignment(&book->store->ledger, override->chapter);
    const Exercise *exercise = exercises_find(book->store->exercises, override->chapter);
    bool found = false;
    for (size_t c = 0; c < book->chapter_count && problem->length == 0; c++) {
        if (assignment != NULL ? gradebook_includes(book, assignment, c)
                               : book->chapters[c] == exercise) {
            set_grade(&student->grades[c], override, problem);
            found = true;
        }
    }
    if (!found)
        text_add(problem, "\"%s\" is not a chapter in grades.csv.", override->chapter);
}

static void apply_row(Gradebook *book, const CsvTable *table, const CsvRow *row, Text *problem) {
    Override override = read_row(table, row);
    // grades.csv puts a ' before a name that a spreadsheet would take for a formula.
    bool is_escaped = override.student[0] == '\'' && strspn(override.student + 1, "=+-@") > 0;
    Student *student = gradebook_find(book, override.student + is_escaped, problem);
    if (student == NULL)
        return;
    bool has_extra_cells = false;
    for (size_t i = table->headings.cells.count; i < row->cells.count; i++)
        has_extra_cells |= *row->cells.items[i] != '\0';
    if (has_extra_cells)
        text_add(problem, "it has more cells than there are headings. Put quotation marks round a "
                          "cell that holds a comma.");
    else if (*override.reason == '\0')
        text_add(problem, "give a reason. The student will see it.");
    else if (*override.points == '\0' && *override.days == '\0')
        text_add(problem, "give the points or the days late.");
    else
        apply(book, student, &override, problem);
}

bool overrides_apply(Gradebook *book, Text *error) {
    char *path = text_format("%s/overrides.csv", book->store->folder);
    CsvTable table = {0};
    if (!file_exists(path))
        file_write(path, headings, strlen(headings)); // Later writes report a full disk.
    else
        csv_table_read(path, book->course->encoding, is_headings,
                       "student, chapter, points (or days late) and reason", &table, error);
    for (size_t i = 0; i < table.count && error->length == 0; i++) {
        Text problem = {0};
        apply_row(book, &table, &table.rows[i], &problem);
        if (problem.length > 0)
            text_add(error, "%s: row %d: %s", path, table.rows[i].number, problem.chars);
        text_free(&problem);
    }
    csv_table_free(&table);
    free(path);
    return error->length == 0;
}
