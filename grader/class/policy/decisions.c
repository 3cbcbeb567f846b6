#include "grader/class/policy/decisions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/intake/decision_file.h"
#include "grader/class/policy/students.h"
#include "grader/class/support/escape.h"
#include "grader/course/number.h"

enum { MOST_DAYS = 1000, LARGEST_MARK = 1000, FEWEST_HASH_DIGITS = 6 };

// What a row is about: a whole assignment, or one of its chapters or hand-marked items.
typedef struct {
    const LedgerAssignment *assignment; // NULL if it has had no download yet.
    long chapter, item;                 // -1 if it is not one.
} Subject;

typedef struct {
    const Gradebook *book;
    const Decision *decision;
    Subject subject;
    bool is_for_team;
    Text problem;
} Row;

// An item is named "lab-1/report", or "report" if only one assignment has it.
static bool find_item(Row *row) {
    const Course *course = row->book->course;
    size_t found = 0;
    for (const Assignment *rules = course->assignments;
         rules < course->assignments + course->assignment_count; rules++) {
        for (size_t i = 0; i < rules->item_count; i++) {
            char *whole = text_format("%s/%s", rules->name, rules->items[i].name);
            if (name_is_same(row->decision->subject, whole) ||
                name_is_same(row->decision->subject, rules->items[i].name)) {
                row->subject = (Subject){
                    ledger_find_assignment(&row->book->store->ledger, rules->name), -1, (long)i};
                if (++found == 2)
                    text_add(&row->problem,
                             "more than one assignment has this item. Write it as in \"%s\".",
                             whole);
            }
            free(whole);
        }
    }
    return found > 0;
}

static bool find_assignment(Row *row) {
    const Ledger *ledger = &row->book->store->ledger;
    row->subject = (Subject){NULL, -1, -1};
    for (size_t a = 0; a < ledger->assignment_count; a++)
        if (name_is_same(ledger->assignments[a].name, row->decision->subject))
            row->subject.assignment = &ledger->assignments[a];
    return row->subject.assignment != NULL ||
           course_find_assignment(row->book->course, row->decision->subject) != NULL;
}

static bool find_chapter(Row *row) {
    long chapter = gradebook_find_chapter(row->book, row->decision->subject);
    if (chapter >= 0)
        row->subject = (Subject){gradebook_owner(row->book, chapter), chapter, -1};
    return chapter >= 0;
}

// Points are for one chapter, but days late may be given for a whole assignment at once.
static void read_override(Row *row) {
    const Decision *decision = row->decision;
    bool needs_chapter = *decision->points != '\0' || *decision->file != '\0';
    if (*decision->reason == '\0')
        text_add(&row->problem, "give a reason. The student will see it.");
    else if (!needs_chapter && *decision->days == '\0')
        text_add(&row->problem, "give the points, the days late or the file.");
    else if ((needs_chapter || !find_assignment(row)) && !find_chapter(row))
        text_add(&row->problem, "\"%s\" is not a chapter in grades.csv.", decision->subject);
}

static void set_file(Row *row, Grade *grade) {
    const char *digits = row->decision->file;
    grade->override_file =
        strlen(digits) >= FEWEST_HASH_DIGITS ? versions_find(&grade->versions, digits) : NULL;
    if (grade->override_file == NULL)
        text_add(&row->problem,
                 "expected %d or more digits of the hash of a file that this student sent for the "
                 "chapter, got \"%s\". `grader history` lists them. In a spreadsheet, format the "
                 "column as text.",
                 FEWEST_HASH_DIGITS, digits);
}

static void set_override(Row *row, Grade *grade) {
    const Decision *decision = row->decision;
    double points = 0, days = 0;
    if (*decision->points && (!number_read(decision->points, &points) || points > CHAPTER_POINTS))
        text_add(&row->problem, "expected points from 0 to 10, got \"%s\".", decision->points);
    else if (*decision->days &&
             (!number_read(decision->days, &days) || days > MOST_DAYS || days != (int)days))
        text_add(&row->problem, "expected a whole number of days late from 0 to %d, got \"%s\".",
                 MOST_DAYS, decision->days);
    else if ((*decision->points && grade->points_overridden) ||
             (*decision->days && grade->days_overridden) ||
             (*decision->file && grade->override_file))
        text_add(&row->problem, "an earlier row already decides this. Delete one of them.");
    else if (*decision->file)
        set_file(row, grade);
    if (*decision->points)
        grade->points_overridden = true, grade->points = score_round(points);
    if (*decision->days && row->problem.length == 0)
        grade->days_overridden = true, grade->days_late = (int)days;
}

static void add_reason(const Row *row, Grade *grade) {
    char *reasons = text_format("%s%s%s", grade->override_reason ? grade->override_reason : "",
                                grade->override_reason ? "; " : "", row->decision->reason);
    free(grade->override_reason);
    grade->override_reason = escape_line(reasons);
    free(reasons);
    const Event *rule = ledger_find_rule(
        &row->book->store->ledger, decision_file_names[DECISIONS_OVERRIDES], row->decision->text);
    if (grade->override_rule == NULL ||
        (rule != NULL && rule->download_number < grade->override_rule->download_number))
        grade->override_rule = rule;
}

static void apply_override(Row *row, Student *student) {
    for (size_t c = 0; c < row->book->chapter_count && row->problem.length == 0; c++) {
        if (row->subject.chapter >= 0 ? row->subject.chapter == (long)c
                                      : gradebook_includes(row->book, row->subject.assignment, c)) {
            set_override(row, &student->grades[c]);
            add_reason(row, &student->grades[c]);
        }
    }
}

static void read_mark(Row *row) {
    if (!find_item(row) && !find_assignment(row) && !find_chapter(row))
        text_add(&row->problem,
                 "\"%s\" is not a chapter in grades.csv, an assignment, or an item under "
                 "[marks NAME] in the course file.",
                 row->decision->subject);
}

// Without a kind, a row is an item's mark if it has points, and otherwise a comment.
static MarkKind read_kind(Row *row) {
    const Decision *decision = row->decision;
    for (MarkKind kind = 0; kind < MARK_KINDS; kind++)
        if (name_is_same(decision->kind, mark_kind_names[kind]))
            return kind;
    if (*decision->kind != '\0')
        text_add(&row->problem,
                 "expected the kind mark, adjustment, bonus, comment or excused, got \"%s\".",
                 decision->kind);
    return *decision->points != '\0' ? MARK_POINTS : MARK_COMMENT;
}

// A word processor or a spreadsheet may write the sign as U+2212, or put a ' before it.
static bool read_signed(const char *cell, double *number) {
    static const char minus_sign[] = "\xE2\x88\x92";
    cell += *cell == '\'';
    size_t sign = text_starts_with(cell, minus_sign) ? strlen(minus_sign) : *cell == '-';
    bool valid = number_read(cell + (sign > 0 ? sign : *cell == '+'), number);
    *number = sign > 0 ? -*number : *number;
    return valid && fabs(*number) <= LARGEST_MARK;
}

// An item has one mark. A member's own takes priority over the team's.
static void keep_mark(Row *row, MarkList *marks, Mark mark) {
    const Mark *earlier = mark.kind == MARK_POINTS ? marks_find(marks, MARK_POINTS) : NULL;
    if (earlier == NULL) {
        marks_add(marks, mark);
    } else if (earlier->is_for_team == mark.is_for_team) {
        text_add(&row->problem, "an earlier row, %d, already marks this. Delete one of them.",
                 earlier->row);
    } else if (earlier->is_for_team) {
        marks_remove(marks, earlier);
        marks_add(marks, mark);
    }
}

// `item` is NULL unless the row is about one.
static void add_mark(Row *row, MarkList *marks, const HandItem *item) {
    const Decision *decision = row->decision;
    MarkKind kind = read_kind(row);
    double points = 0;
    bool has_points = kind != MARK_COMMENT && kind != MARK_EXCUSED;
    if (row->problem.length > 0)
        return;
    if (!has_points && *decision->points != '\0')
        text_add(&row->problem, "expected no points in a row of the kind \"%s\", got \"%s\".",
                 mark_kind_names[kind], decision->points);
    else if (kind == MARK_COMMENT && *decision->reason == '\0')
        text_add(&row->problem, "give the points, a kind or a comment.");
    else if (has_points && !read_signed(decision->points, &points))
        text_add(&row->problem, "expected a number of points up to %d, got \"%s\".", LARGEST_MARK,
                 decision->points);
    else if (kind == MARK_POINTS && item == NULL)
        text_add(&row->problem, "only an item under [marks NAME] takes a mark. Give the kind "
                                "adjustment or bonus, or set the points in overrides.csv.");
    else if (kind == MARK_POINTS && (points < 0 || points > item->most))
        text_add(&row->problem, "expected a mark from 0 to %g, got %g.", item->most, points);
    else if (kind == MARK_BONUS && points < 0)
        text_add(&row->problem, "expected a bonus of 0 or more, got %g. Make it an adjustment.",
                 points);
    else
        keep_mark(row, marks,
                  (Mark){kind, points, (char *)decision->reason, decision->row, row->is_for_team});
}

static void apply_mark(Row *row, Student *student) {
    const Decision *decision = row->decision;
    AssignmentGrade *grade = gradebook_assignment(row->book, student, row->subject.assignment);
    // A marker may list the whole class first, and fill in the rows over several days.
    bool is_blank = *decision->points == '\0' && *decision->reason == '\0' &&
                    (*decision->kind == '\0' || name_is_same(decision->kind, "mark"));
    if (row->subject.item >= 0 && !is_blank)
        add_mark(row, &grade->items[row->subject.item].marks, grade->items[row->subject.item].item);
    else if (row->subject.chapter >= 0)
        add_mark(row, &student->grades[row->subject.chapter].marks, NULL);
    else if (row->subject.item < 0)
        add_mark(row, &grade->marks, NULL);
}

static const struct {
    void (*read)(Row *row);
    void (*apply)(Row *row, Student *student);
} handlers[DECISION_FILES] = {[DECISIONS_OVERRIDES] = {read_override, apply_override},
                              [DECISIONS_MARKS] = {read_mark, apply_mark}};

static bool is_member(const Row *row, const Student *student) {
    const char *team = students_team(row->book, student, row->subject.assignment);
    return team != NULL && name_is_same(team, row->decision->student);
}

// A row for an assignment that has had no download waits for one.
static void apply_row(Row *row, DecisionFileKind kind) {
    const Gradebook *book = row->book;
    handlers[kind].read(row);
    if (row->problem.length > 0 || row->subject.assignment == NULL)
        return;
    Text not_found = {0};
    Student *student = gradebook_find(book, row->decision->student, &not_found);
    row->is_for_team = student == NULL;
    size_t count = 0;
    for (Student *each = book->students; each < book->students + book->student_count; each++) {
        if (row->problem.length == 0 &&
            (student != NULL ? each == student : is_member(row, each))) {
            handlers[kind].apply(row, each);
            count++;
        }
    }
    if (count == 0)
        text_add(&row->problem, "%s", text_chars(&not_found));
    text_free(&not_found);
}

bool decisions_apply(Gradebook *book, Text *error) {
    for (DecisionFileKind kind = 0; kind < DECISION_FILES && error->length == 0; kind++) {
        DecisionFile file;
        decision_file_read(&file, kind, book->store->folder, book->course->encoding, error);
        for (size_t i = 0; i < file.count && error->length == 0; i++) {
            Row row = {.book = book, .decision = &file.rows[i]};
            apply_row(&row, kind);
            if (row.problem.length > 0)
                text_add(error, "%s: row %d: %s", file.path, file.rows[i].row, row.problem.chars);
            text_free(&row.problem);
        }
        decision_file_free(&file);
    }
    return error->length == 0;
}
