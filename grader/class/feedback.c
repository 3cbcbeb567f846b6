#include "grader/class/feedback.h"

#include <stdlib.h>
#include <string.h>

#include "grader/class/clean.h"
#include "grader/class/flags.h"
#include "grader/class/html.h"
#include "grader/class/json.h"
#include "grader/class/score.h"
#include "grader/course/date.h"

char *feedback_file_name(const Student *student) {
    char *name = clean_file_name(student->person->label), *file = text_format("%s.html", name);
    free(name);
    return file;
}

static bool is_for_student(const char *kind) {
    for (size_t i = 0; i < flag_kind_count; i++)
        if (strcmp(flag_kinds[i].kind, kind) == 0)
            return flag_kinds[i].is_for_student;
    return true;
}

static void add_notes(Text *html, const Student *student) {
    size_t i, shown = 0;
    json_t *note;
    json_array_foreach(student->notes, i, note) {
        if (!is_for_student(field_text(note, "kind")))
            continue;
        if (shown++ == 0)
            html_add(html, "<h2>About your files</h2>\n<ul>\n");
        html_add(html, "<li>%s\n", field_text(note, "text"));
    }
    if (shown > 0)
        html_add(html, "</ul>\n");
}

static void add_criteria(Text *html, const json_t *record) {
    html_add(html, "<table><tr><th>Criterion<th class=number>Points<th>What was found\n");
    size_t i;
    json_t *criterion;
    json_array_foreach(json_object_get(record, "criteria"), i, criterion) {
        const char *outcome = field_text(criterion, "outcome");
        double points = field_number(criterion, "points"),
               earned = field_number(criterion, "earned");
        if (points == 0)
            continue;
        html_add(html, "<tr><td>%s", field_text(criterion, "name"));
        if (strcmp(outcome, "not graded") == 0)
            html_add(html, "<td class=\"number warn\">%g not graded", points);
        else
            html_add(html, "<td class=\"number %s\">%g of %g", earned == points ? "good" : "bad",
                     earned, points);
        html_add(html, "<td>%s\n", field_text(criterion, "summary"));
    }
    html_add(html, "</table>\n");
}

static void add_adjustments(Text *html, const Grade *grade) {
    if (grade->late_percent > 0)
        html_add(
            html, "<p class=warn>%d day%s late: %g%% off the %g points that the file earned.\n",
            grade->days_late, grade->days_late == 1 ? "" : "s", grade->late_percent, grade->earned);
    if (grade->reason != NULL)
        html_add(html, "<p>Your instructor set the %s: %s\n",
                 grade->has_set_points ? "points" : "days late", grade->reason);
    if (!grade->is_known)
        html_add(html, "<p class=warn>This is not a zero. Your instructor has been shown why it "
                       "was not graded.\n");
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
    if (grade->file == NULL)
        html_add(html, "<p>No %s was found in what you sent.\n", exercise->file);
    json_t *record = gradebook_record(book, grade);
    if (record == NULL)
        return;
    add_criteria(html, record);
    html_add(html, "<pre>%s</pre>\n<p class=faint>Graded: %s (SHA-256 %s), with seed %.0f.",
             field_text(record, "report"), field_text(grade->counted, "path"),
             field_text(grade->counted, "sha256"), field_number(record, "seed"));
    if (field_number(grade->counted, "submitted_at") != 0)
        html_add(html, " Submitted %s.",
                 date_text((time_t)field_number(grade->counted, "submitted_at")).chars);
    html_add(html, "\n");
    json_decref(record);
}

char *feedback_page(const Gradebook *book, const Student *student, const json_t *chapters) {
    Text html = {0};
    const Person *person = student->person;
    html_start(&html, *person->name ? person->name : person->label);
    Total total = gradebook_total(book, student, chapters);
    html_add(&html, "<p>%s: <b>%g of %g</b> points%s.\n", book->course->name, total.points,
             total.most, total.is_known ? "" : " so far, with some work not graded yet");
    add_notes(&html, student);
    for (size_t c = 0; c < book->chapter_count; c++)
        if (chapters == NULL || list_has(chapters, book->chapters[c]->name))
            add_chapter(&html, book, book->chapters[c], &student->grades[c]);
    html_finish(&html, false);
    return text_take(&html);
}
