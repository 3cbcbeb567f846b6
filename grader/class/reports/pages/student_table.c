#include "grader/class/reports/pages/student_table.h"

#include <stdlib.h>
#include <string.h>

#include "grader/class/reports/pages/feedback.h"
#include "grader/class/reports/pages/flag_list.h"
#include "grader/class/reports/pages/html.h"

// One grade in the table.
typedef struct {
    GradeTotal total;
    const char *remark; // "" if there is none.
    const MarkList *marks;
    const char *anchor; // Where the student's feedback page explains it.
} Cell;

bool student_is_absent(View view, const Student *student) {
    GradeTotal total = gradebook_total(view.book, student, view.assignment);
    return !total.is_submitted && !total.is_excused && total.is_known;
}

static const char *remark_on(const Grade *grade) {
    return grade->is_dropped          ? "dropped"
           : grade->points_overridden ? "set"
           : grade->work == NULL      ? "missing"
           : grade->is_cut_off        ? "cut off"
           : grade->late_percent > 0  ? "late"
           : grade->slip_days > 0     ? "slip days"
                                      : "";
}

// Each mark in a word or a number, and in full when it is pointed at.
static void add_marks(Text *html, const MarkList *marks) {
    for (size_t i = 0; marks != NULL && i < marks->count; i++) {
        const Mark *mark = &marks->items[i];
        char *description = mark_describe(mark);
        if (mark->kind == MARK_ADJUSTMENT || mark->kind == MARK_BONUS)
            html_add(html, "<small title=\"%s\">%+g</small> ", description, mark->points);
        else if (*mark->comment != '\0')
            html_add(html, "<small title=\"%s\">comment</small> ", description);
        free(description);
    }
}

static void add_cell(Text *html, const Student *student, Cell cell) {
    GradeTotal total = cell.total;
    bool has_points = total.is_known && !total.is_excused;
    const char *style = total.is_held || (!total.is_known && !total.is_excused) ? "warn"
                        : has_points && total.points >= total.most              ? "good"
                                                                                : "";
    html_add(html, "<td class=\"number %s\" data-value=%g>", style, has_points ? total.points : -1);
    if (total.is_held)
        html_add(html, "<small class=held>held</small> ");
    if (has_points && *cell.remark != '\0')
        html_add(html, "<small>%s</small> ", cell.remark);
    add_marks(html, cell.marks);
    char *page = feedback_file_name(student);
    html_add(html, "<a href=\"feedback/%s#%s\">", page, cell.anchor);
    if (has_points)
        html_add(html, "%g</a>", total.points);
    else
        html_add(html, "%s</a>", total.is_excused ? "excused" : "not graded");
    free(page);
}

static void add_chapter_cell(Text *html, const Student *student, const Grade *grade,
                             const char *chapter) {
    add_cell(html, student,
             (Cell){grade_as_total(grade), remark_on(grade), &grade->marks, chapter});
}

static void add_item_cell(Text *html, const Student *student, const LedgerAssignment *assignment,
                          const ItemGrade *item) {
    char *anchor = text_format("%s/%s", assignment->name, item->item->name);
    add_cell(html, student, (Cell){item_as_total(item), "", &item->marks, anchor});
    free(anchor);
}

static void add_total_cell(Text *html, View view, const Student *student) {
    Cell cell = {gradebook_total(view.book, student, view.assignment), "", NULL, ""};
    if (view.assignment != NULL) {
        const AssignmentGrade *grade = gradebook_assignment(view.book, student, view.assignment);
        cell.marks = &grade->marks;
        cell.remark = grade->is_dropped                  ? "dropped"
                      : student_is_absent(view, student) ? "missing"
                      : grade->team != NULL              ? "team"
                                                         : "";
        if (view.book->store->ledger.assignment_count > 1)
            cell.anchor = view.assignment->chapters.items[0];
    }
    add_cell(html, student, cell);
}

static void add_grades(Text *html, View view, const Student *student) {
    const Gradebook *book = view.book;
    const Ledger *ledger = &book->store->ledger;
    if (view.assignment == NULL) {
        for (size_t a = 0; a < ledger->assignment_count; a++)
            add_total_cell(html, (View){book, &ledger->assignments[a]}, student);
        return;
    }
    for (size_t c = 0; c < book->chapter_count; c++)
        if (view_has_chapter(view, c))
            add_chapter_cell(html, student, &student->grades[c], book->chapters[c]->name);
    const AssignmentGrade *grade = gradebook_assignment(book, student, view.assignment);
    for (size_t i = 0; i < grade->item_count; i++)
        add_item_cell(html, student, view.assignment, &grade->items[i]);
}

static void add_grade_headings(Text *html, View view) {
    const Gradebook *book = view.book;
    const Ledger *ledger = &book->store->ledger;
    if (view.assignment == NULL) {
        for (size_t a = 0; a < ledger->assignment_count; a++)
            html_add_heading(html, ledger->assignments[a].name, true);
        return;
    }
    for (size_t c = 0; c < book->chapter_count; c++)
        if (view_has_chapter(view, c))
            html_add_heading(html, book->chapters[c]->name, true);
    if (book->student_count == 0)
        return;
    // Every student has the same items.
    const AssignmentGrade *grade = gradebook_assignment(book, book->sorted[0], view.assignment);
    for (size_t i = 0; i < grade->item_count; i++)
        html_add_heading(html, grade->items[i].item->name, true);
}

// The row's groups are the values of the menu that student_table_add writes.
static void add_row(Text *html, View view, const Student *student) {
    const Person *person = student->person;
    GradeTotal total = gradebook_total(view.book, student, view.assignment);
    size_t flags = flag_list_count(view, &student->notes);
    html_add(html, "<tr data-groups=\"all%s%s%s%s\"><td class=name>", flags > 0 ? " flagged" : "",
             total.is_held ? " held" : "", total.is_known ? "" : " ungraded",
             student_is_absent(view, student) ? " absent" : "");
    flag_list_add_student(html, student);
    if (person->is_listed && strcmp(person->name, person->label) != 0)
        html_add(html, " <span class=faint>%s</span>", person->name);
    add_grades(html, view, student);
    html_add_number(html, flags);
    add_total_cell(html, view, student);
    html_add(html, "\n");
}

void student_table_add(Text *html, View view) {
    html_add(
        html,
        "<h2 id=students>Students</h2>\n<p class=faint>Click a heading to sort, or a grade to "
        "read its feedback. A held grade is left out of the import files until you decide on "
        "its flag.</p>\n"
        "<input id=filter type=search placeholder=\"Find a student\" aria-label=\"Find a "
        "student\">\n<select id=group aria-label=\"Which students\"><option value=all>Everyone"
        "<option value=flagged>With flags<option value=held>Held<option value=ungraded>Not "
        "graded<option value=absent>Sent nothing</select> <output id=shown class=faint></output>\n"
        "<div class=\"wide pinned\"><table id=grades><thead><tr>");
    html_add_heading(html, "student", false);
    add_grade_headings(html, view);
    html_add_heading(html, "flags", true);
    html_add_heading(html, "total", true);
    html_add(html, "<tbody>\n");
    for (size_t i = 0; i < view.book->student_count; i++)
        add_row(html, view, view.book->sorted[i]);
    html_add(html, "</table></div>\n");
}

void student_table_add_absent(Text *html, View view) {
    html_add(html, "<h2 id=absent>Sent nothing</h2>\n<ul id=absentees>\n");
    size_t count = 0;
    for (size_t i = 0; i < view.book->student_count; i++) {
        const Student *student = view.book->sorted[i];
        if (!student_is_absent(view, student))
            continue;
        html_add(html, "<li>");
        flag_list_add_student(html, student);
        html_add(html, " <span class=faint>%s</span>\n", student->person->email);
        count++;
    }
    html_add(
        html, "</ul>\n<p class=faint>%s%s</p>\n",
        count > 0 ? "They have 0 here, and are left out of the import files."
        : view.assignment == NULL
            ? "Everyone sent something this term. Each assignment's tab lists those who missed it."
            : "Nobody.",
        view.book->course->roster == NULL
            ? " The course file names no roster, so only students in a download are known."
            : "");
}
