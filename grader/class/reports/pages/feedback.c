#include "grader/class/reports/pages/feedback.h"

#include <stdlib.h>

#include "grader/class/intake/submission.h"
#include "grader/class/ledger/record.h"
#include "grader/class/policy/flags.h"
#include "grader/class/policy/roster.h"
#include "grader/class/reports/pages/html.h"
#include "grader/class/reports/pages/listing.h"
#include "grader/class/support/escape.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"
#include "grader/course/course.h"
#include "grader/course/date.h"
#include "grader/engine/grade.h"
#include "grader/engine/score/verdict.h"

char *feedback_file_name(const Student *student) {
    char *name = escape_file_name(student->person->label), *file = text_format("%s.html", name);
    free(name);
    return file;
}

static void add_notes(Document *page, View view, const Student *student) {
    size_t shown = 0;
    for (size_t i = 0; i < student->notes.count; i++) {
        const Note *note = &student->notes.items[i];
        if (!flag_descriptions[note->kind].is_for_student || !view_has_note(view, note))
            continue;
        if (shown++ == 0)
            document_heading(page, "notes", "About your files");
        document_paragraph(page, "", "%s", note->text);
    }
}

static void add_marks(Document *page, const MarkList *marks) {
    for (size_t i = 0; i < marks->count; i++) {
        char *description = mark_describe(&marks->items[i]);
        document_paragraph(page, "comment", "%s", description);
        free(description);
    }
}

// "7 of 10", or the reason why there are no points. The caller frees it.
static char *describe_points(GradeTotal total) {
    if (total.is_excused || !total.is_known)
        return text_copy(total.is_excused ? "excused" : "not graded");
    return text_format("%g of %g", total.points, total.most);
}

static void add_item(Document *page, const LedgerAssignment *assignment, const ItemGrade *item) {
    char *points = describe_points(item_as_total(item));
    char *id = text_format("%s/%s", assignment->name, item->item->name);
    document_heading(page, id, "%s, %s: %s", assignment->name, item->item->name, points);
    add_marks(page, &item->marks);
    free(id);
    free(points);
}

static void add_assignment(Document *page, const Feedback *feedback,
                           const LedgerAssignment *assignment) {
    const Gradebook *book = feedback->view.book;
    const AssignmentGrade *grade = gradebook_assignment(book, feedback->student, assignment);
    if (feedback->view.assignment == NULL && book->store->ledger.assignment_count > 1) {
        char *points = describe_points(gradebook_total(book, feedback->student, assignment));
        document_paragraph(page, "", "%s: %s%s.", assignment->name, points,
                           grade->is_dropped ? ", dropped from the total as one of your lowest"
                                             : "");
        free(points);
    }
    if (grade->team != NULL && feedback->team == NULL)
        document_paragraph(page, "faint", "This is the work of your team, %s.", grade->team);
    add_marks(page, &grade->marks);
}

static void add_total(Document *page, const Feedback *feedback) {
    View view = feedback->view;
    GradeTotal total = gradebook_total(view.book, feedback->student, view.assignment);
    if (total.is_excused)
        document_paragraph(page, "total", "%s: you are excused from this work.",
                           view.book->course->name);
    else
        document_paragraph(page, "total", "%s: %g of %g points%s.", view.book->course->name,
                           total.points, total.most,
                           total.is_known ? "" : " so far, with some work not graded yet");
    if (total.is_held)
        document_paragraph(page, "warn",
                           "This grade is provisional until your instructor confirms it.");
}

static void add_summary(Document *page, const Feedback *feedback) {
    View view = feedback->view;
    const Ledger *ledger = &view.book->store->ledger;
    add_total(page, feedback);
    for (size_t a = 0; a < ledger->assignment_count; a++)
        if (view_has_assignment(view, &ledger->assignments[a]))
            add_assignment(page, feedback, &ledger->assignments[a]);
    add_notes(page, view, feedback->student);
    for (size_t a = 0; a < ledger->assignment_count; a++) {
        const AssignmentGrade *grade = &feedback->student->assignments[a];
        for (size_t i = 0; i < grade->item_count; i++)
            if (view_has_assignment(view, &ledger->assignments[a]))
                add_item(page, &ledger->assignments[a], &grade->items[i]);
    }
}

// The index is that of a chapter or an item.
typedef const MarkList *MarkFinder(View view, const Student *student, size_t index);

static const MarkList *chapter_marks(View view, const Student *student, size_t chapter) {
    (void)view;
    return &student->grades[chapter].marks;
}

static const MarkList *item_marks(View view, const Student *student, size_t item) {
    return &gradebook_assignment(view.book, student, view.assignment)->items[item].marks;
}

static const MarkList *assignment_marks(View view, const Student *student, size_t unused) {
    (void)unused;
    return &gradebook_assignment(view.book, student, view.assignment)->marks;
}

// Adds the marks and comments that every member of the team has, each after `subject`.
static void add_shared_marks(Document *page, const Feedback *feedback, const char *subject,
                             MarkFinder *find, size_t index) {
    View view = feedback->view;
    const MarkList *marks = find(view, feedback->student, index);
    for (const Mark *mark = marks->items; mark < marks->items + marks->count; mark++) {
        bool is_shared = true;
        for (size_t i = 0; is_shared && i < view.book->student_count; i++) {
            const Student *other = &view.book->students[i];
            is_shared = !view_is_in_team(view, other, feedback->team) ||
                        marks_contain(find(view, other, index), mark);
        }
        char *description = mark_describe(mark);
        if (is_shared)
            document_paragraph(page, "comment", "%s. %s", subject, description);
        free(description);
    }
}

static void add_team_summary(Document *page, const Feedback *feedback) {
    View view = feedback->view;
    document_paragraph(page, "",
                       "This page is for the whole team. Your own grade may differ from what "
                       "the files earned: see the course's gradebook.");
    add_shared_marks(page, feedback, view.assignment->name, assignment_marks, 0);
    const AssignmentGrade *grade =
        gradebook_assignment(view.book, feedback->student, view.assignment);
    for (size_t i = 0; i < grade->item_count; i++)
        add_shared_marks(page, feedback, grade->items[i].item->name, item_marks, i);
    for (size_t c = 0; c < view.book->chapter_count; c++)
        if (view_has_chapter(view, c))
            add_shared_marks(page, feedback, view.book->chapters[c]->name, chapter_marks, c);
}

static void add_criteria(Text *html, const VerdictRecord *record, const double *weights) {
    html_add(html, "<table><tr><th>Criterion<th class=number>Points<th>What was found\n");
    Score score = score_weigh(record->criteria, weights);
    for (int i = 0; i < CRITERIA; i++) {
        double points = score.criterion_points[i], earned = score.criterion_earned[i];
        if (points == 0)
            continue;
        html_add(html, "<tr><td>%s", criterion_names[i]);
        if (record->criteria[i].outcome == OUTCOME_NOT_GRADED)
            html_add(html, "<td class=\"number warn\">%g not graded", points);
        else
            html_add(html, "<td class=\"number %s\">%g of %g", earned == points ? "good" : "bad",
                     earned, points);
        html_add(html, "<td>%s\n", record->criteria[i].summary);
    }
    html_add(html, "</table>\n");
}

static void add_adjustments(Document *page, const Grade *grade) {
    if (grade->is_cut_off)
        document_paragraph(page, "warn", "The file came after the cut-off, so it earns no points.");
    if (grade->slip_days > 0)
        document_paragraph(page, "", "This uses %d of your slip days.", grade->slip_days);
    if (grade->late_percent > 0)
        document_paragraph(
            page, "warn", "%d day%s late: %g%% off the %g points that the file earned.",
            grade->days_late, grade->days_late == 1 ? "" : "s", grade->late_percent, grade->earned);
    if (grade->override_reason != NULL)
        document_paragraph(page, "comment", "Your instructor set the %s: %s",
                           grade->points_overridden ? "points" : "days late",
                           grade->override_reason);
    add_marks(page, &grade->marks);
    if (grade->is_dropped)
        document_paragraph(page, "", "This is one of your lowest chapters, so it is dropped.");
    if (!grade->is_known && !grade->is_excused)
        document_paragraph(
            page, "warn",
            "This is not a zero. Your instructor has been shown why it was not graded.");
}

static void add_chapter_heading(Document *page, const Feedback *feedback, size_t chapter) {
    const Gradebook *book = feedback->view.book;
    const Grade *grade = &feedback->student->grades[chapter];
    const char *name = book->chapters[chapter]->name;
    if (feedback->omits_adjustments) {
        document_heading(page, name, "%s", name);
        return;
    }
    char *points = describe_points(grade_as_total(grade));
    double weight = gradebook_weight(book, chapter);
    if (weight != 1)
        document_heading(page, name, "%s: %s (weight %g)", name, points, weight);
    else
        document_heading(page, name, "%s: %s", name, points);
    add_adjustments(page, grade);
    free(points);
}

static void add_verdict(Document *page, const VerdictRecord *record, const SubmittedFile *file,
                        const double *weights) {
    if (page->format == DOCUMENT_HTML) // The report below has the same facts.
        add_criteria(&page->text, record, weights);
    char *report = record_report(record, weights);
    document_block(page, report);
    Text submitted = {0};
    if (file->submitted_at != 0)
        text_add(&submitted, " Submitted %s.", date_text(file->submitted_at).chars);
    document_paragraph(page, "faint", "Graded: %s (SHA-256 %s), with seed %.0f.%s", file->path,
                       file->sha256.hex, (double)record->seed, text_chars(&submitted));
    text_free(&submitted);
    free(report);
}

static void add_chapter(Document *page, const Feedback *feedback, size_t chapter) {
    const Gradebook *book = feedback->view.book;
    const Grade *grade = &feedback->student->grades[chapter];
    add_chapter_heading(page, feedback, chapter);
    if (grade->work == NULL)
        document_paragraph(page, "", "No %s was found in what you sent.",
                           book->chapters[chapter]->file);
    VerdictRecord record;
    if (gradebook_load_record(book, grade, &record))
        add_verdict(page, &record, &grade->counted->file,
                    gradebook_criteria_weights(book, chapter));
    char *source = listing_text_of_grade(book, grade);
    char *id = text_format("%s-code", book->chapters[chapter]->name);
    if (source != NULL)
        listing_add(page, &(Listing){.id = id, .source = source, .record = &record});
    free(id);
    free(source);
    record_free(&record);
}

char *feedback_page(const Feedback *feedback) {
    const Person *person = feedback->student->person;
    const char *name = *person->name != '\0' ? person->name : person->label;
    Document page = document_start(feedback->format, feedback->team ? feedback->team : name);
    if (feedback->omits_adjustments)
        add_team_summary(&page, feedback);
    else
        add_summary(&page, feedback);
    for (size_t c = 0; c < feedback->view.book->chapter_count; c++)
        if (view_has_chapter(feedback->view, c))
            add_chapter(&page, feedback, c);
    return document_finish(&page);
}
