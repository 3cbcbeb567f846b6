#include "grader/class/reports/feedback.h"

#include <stdlib.h>

#include "grader/class/intake/submission.h"
#include "grader/class/ledger/record.h"
#include "grader/class/policy/flags.h"
#include "grader/class/policy/roster.h"
#include "grader/class/reports/html.h"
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

static void add_notes(Text *html, const Student *student) {
    size_t shown = 0;
    for (size_t i = 0; i < student->notes.count; i++) {
        const Note *note = &student->notes.items[i];
        if (!flag_descriptions[note->kind].is_for_student)
            continue;
        if (shown++ == 0)
            html_add(html, "<h2>About your files</h2>\n<ul>\n");
        html_add(html, "<li>%s\n", note->text);
    }
    if (shown > 0)
        html_add(html, "</ul>\n");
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

static void add_adjustments(Text *html, const Grade *grade) {
    if (grade->late_percent > 0)
        html_add(
            html, "<p class=warn>%d day%s late: %g%% off the %g points that the file earned.\n",
            grade->days_late, grade->days_late == 1 ? "" : "s", grade->late_percent, grade->earned);
    if (grade->override_reason != NULL)
        html_add(html, "<p>Your instructor set the %s: %s\n",
                 grade->points_overridden ? "points" : "days late", grade->override_reason);
    if (!grade->is_known)
        html_add(html, "<p class=warn>This is not a zero. Your instructor has been shown why it "
                       "was not graded.\n");
}

static void add_verdict(Text *html, const VerdictRecord *record, const SubmittedFile *file,
                        const double *weights) {
    add_criteria(html, record, weights);
    char *report = record_report(record, weights);
    html_add(html, "<pre>%s</pre>\n<p class=faint>Graded: %s (SHA-256 %s), with seed %.0f.", report,
             file->path, file->sha256.hex, (double)record->seed);
    if (file->submitted_at != 0)
        html_add(html, " Submitted %s.", date_text(file->submitted_at).chars);
    html_add(html, "\n");
    free(report);
}

static void add_chapter(Text *html, const Gradebook *book, const Exercise *exercise,
                        const Grade *grade) {
    html_add(html, "<h2 id=\"%s\">%s: ", exercise->name, exercise->name);
    if (grade->is_known)
        html_add(html, "%g of %d", grade->points, CHAPTER_POINTS);
    else
        html_add(html, "not graded");
    double weight = course_chapter_weight(book->course, exercise->name);
    if (weight != 1)
        html_add(html, " <span class=faint>(weight %g)</span>", weight);
    html_add(html, "</h2>\n");
    add_adjustments(html, grade);
    if (grade->work == NULL)
        html_add(html, "<p>No %s was found in what you sent.\n", exercise->file);
    VerdictRecord record;
    if (gradebook_load_record(book, grade, &record))
        add_verdict(html, &record, &grade->counted->file, book->course->scoring.weights);
    record_free(&record);
}

char *feedback_page(const Gradebook *book, const Student *student,
                    const LedgerAssignment *assignment) {
    Text html = {0};
    const Person *person = student->person;
    html_start(&html, *person->name ? person->name : person->label);
    GradeTotal total = gradebook_total(book, student, assignment);
    html_add(&html, "<p>%s: <b>%g of %g</b> points%s.\n", book->course->name, total.points,
             total.most, total.is_known ? "" : " so far, with some work not graded yet");
    add_notes(&html, student);
    for (size_t c = 0; c < book->chapter_count; c++)
        if (gradebook_includes(book, assignment, c))
            add_chapter(&html, book, book->chapters[c], &student->grades[c]);
    html_finish(&html, false);
    return text_take(&html);
}
