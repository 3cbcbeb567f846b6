#include "grader/class/overrides.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/clean.h"
#include "grader/class/json.h"
#include "grader/class/score.h"
#include "grader/class/table.h"
#include "grader/course/date.h"
#include "grader/course/number.h"

static const char headings[] = "student,chapter,points,days late,reason\n";

typedef struct {
    const char *student, *chapter, *points, *days, *reason;
} Override;

static bool is_headings(const Row *row, const Row *below) {
    (void)below;
    return row_find(row, "student") >= 0 && row_find(row, "chapter") >= 0 &&
           row_find(row, "reason") >= 0 && row_find(row, "points|dayslate") >= 0;
}

static Override read_row(const Table *table, const Row *row) {
    const Row *top = &table->headings;
    return (Override){
        row_cell(row, row_find(top, "student")), row_cell(row, row_find(top, "chapter")),
        row_cell(row, row_find(top, "points")), row_cell(row, row_find(top, "dayslate")),
        row_cell(row, row_find(top, "reason"))};
}

static void set_grade(Grade *grade, const Override *override, Text *problem) {
    double points = 0, days = 0;
    if (*override->points && (!number_read(override->points, &points) || points > CHAPTER_POINTS))
        text_add(problem, "the points must be a number from 0 to 10, not \"%s\".",
                 override->points);
    else if (*override->days &&
             (!number_read(override->days, &days) || days > 1000 || days != (int)days))
        text_add(problem, "the days late must be a whole number, not \"%s\".", override->days);
    else if ((*override->points && grade->has_set_points) ||
             (*override->days && grade->has_set_days))
        text_add(problem, "an earlier row already decides this. Delete one of them.");
    if (*override->points)
        grade->has_set_points = true, grade->points = score_round(points);
    if (*override->days)
        grade->has_set_days = true, grade->days_late = (int)days;
    char *reasons = text_format("%s%s%s", grade->reason ? grade->reason : "",
                                grade->reason ? "; " : "", override->reason);
    free(grade->reason);
    grade->reason = clean_line(reasons);
    free(reasons);
}

// Days late may be given for a whole assignment at once.
static void apply(Gradebook *book, Student *student, const Override *override, Text *problem) {
    const json_t *assignment =
        json_object_get(json_object_get(book->store->ledger, "assignments"), override->chapter);
    const json_t *chapters = *override->points ? NULL : json_object_get(assignment, "chapters");
    const Exercise *exercise = chapters ? NULL : syllabus_find(override->chapter);
    bool found = false;
    for (size_t c = 0; c < book->chapter_count && problem->length == 0; c++) {
        if (book->chapters[c] == exercise || list_has(chapters, book->chapters[c]->name)) {
            set_grade(&student->grades[c], override, problem);
            found = true;
        }
    }
    if (!found)
        text_add(problem, "\"%s\" is not a chapter in grades.csv.", override->chapter);
}

static void apply_row(Gradebook *book, const Table *table, const Row *row, Text *problem) {
    Override override = read_row(table, row);
    // grades.csv puts a ' before a name that a spreadsheet would take for a formula.
    bool is_guarded = override.student[0] == '\'' && strspn(override.student + 1, "=+-@") > 0;
    Student *student = gradebook_find(book, override.student + is_guarded, problem);
    if (student == NULL)
        return;
    bool spills = false;
    for (size_t i = table->headings.cells.count; i < row->cells.count; i++)
        spills |= *row->cells.items[i] != '\0';
    if (spills)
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
    Table table = {0};
    if (!file_exists(path))
        file_write(path, headings, strlen(headings)); // A full disk will show itself soon enough.
    else
        table_read(path, book->course->encoding, is_headings,
                   "student, chapter, points (or days late) and reason", &table, error);
    for (size_t i = 0; i < table.count && error->length == 0; i++) {
        Text problem = {0};
        apply_row(book, &table, &table.rows[i], &problem);
        if (problem.length > 0)
            text_add(error, "%s: row %d: %s", path, table.rows[i].number, problem.chars);
        text_free(&problem);
    }
    table_free(&table);
    free(path);
    return error->length == 0;
}
