#include "grader/class/reports/class_report.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/policy/flags.h"
#include "grader/class/reports/class_statistics.h"
#include "grader/class/reports/feedback.h"
#include "grader/class/reports/html.h"
#include "grader/class/reports/plot.h"
#include "grader/class/support/notes.h"
#include "grader/engine/grade.h"

enum { MOST_MISTAKES = 25, LONGEST_OPEN_LIST = 12 };

static size_t count_flags(const Student *student) {
    return student->notes.count - notes_count(&student->notes, NOTE_CHOICE);
}

static void add_headline(Text *html, const Gradebook *book) {
    size_t graded = 0, flagged = 0;
    double sum = 0, most = 0;
    for (size_t i = 0; i < book->student_count; i++) {
        GradeTotal total = gradebook_total(book, book->sorted[i], NULL);
        graded += total.is_known && total.is_submitted;
        sum += total.is_known ? total.points : 0;
        most = total.most;
        flagged += count_flags(book->sorted[i]) > 0;
    }
    html_add(
        html,
        "<nav><a href=#people>Needs a person</a> <a href=#students>Students</a> <a "
        "href=#chapters>Chapters</a> "
        "<a href=#mistakes>Mistakes</a> <a href=#timing>Timing</a></nav>\n"
        "<div class=cards><div><b>%zu</b>students</div><div><b>%zu</b>with work fully graded</div>"
        "<div><b>%.1f of %g</b>their mean</div><div><b>%zu</b>with something to look "
        "at</div></div>\n",
        book->student_count, graded, graded ? sum / graded : 0, most, flagged);
}

static void add_link(Text *html, const Student *student) {
    char *page = feedback_file_name(student);
    html_add(html, "<a href=\"feedback/%s\">%s</a>", page, student->person->label);
    free(page);
}

static void add_flags(Text *html, const NoteList *notes, const Student *student, NoteKind kind) {
    for (size_t i = 0; i < notes->count; i++) {
        if (notes->items[i].kind != kind)
            continue;
        html_add(html, "<li>");
        if (student != NULL)
            add_link(html, student);
        html_add(html, "%s%s\n", student ? ": " : "", notes->items[i].text);
    }
}

static void add_flag_lists(Text *html, const Gradebook *book) {
    html_add(html, "<h2 id=people>Needs a person</h2>\n");
    size_t all = 0;
    for (NoteKind kind = 0; kind < NOTE_KINDS; kind++) {
        const FlagDescription *flag = &flag_descriptions[kind];
        size_t count = flag->title != NULL ? flags_count(book, kind) : 0;
        all += count;
        if (count == 0)
            continue;
        html_add(html, "<details id=\"%s\"%s><summary>%s (%zu)</summary><p class=faint>%s<ul>\n",
                 note_kind_names[kind], count <= LONGEST_OPEN_LIST ? " open" : "", flag->title,
                 count, flag->advice);
        add_flags(html, &book->notes, NULL, kind);
        for (size_t i = 0; i < book->student_count; i++)
            add_flags(html, &book->sorted[i]->notes, book->sorted[i], kind);
        html_add(html, "</ul></details>\n");
    }
    if (all == 0)
        html_add(html, "<p>Nothing.\n");
}

static void add_heading(Text *html, const char *name, bool is_number) {
    html_add(html, "<th class=\"%s\"><button>%s</button>", is_number ? "number" : "", name);
}

static void add_number(Text *html, double number) {
    html_add(html, "<td class=number data-value=%g>%g", number, score_round(number));
}

static void add_not_graded(Text *html) {
    html_add(html, "<td class=\"number warn\" data-value=-1>not graded");
}

static void add_grade(Text *html, const Grade *grade) {
    if (!grade->is_known) {
        add_not_graded(html);
        return;
    }
    const char *remark = grade->points_overridden  ? "set"
                         : !grade->work            ? "missing"
                         : grade->late_percent > 0 ? "late"
                                                   : "";
    html_add(html, "<td class=\"number %s\" data-value=%g><small class=faint>%s</small> %g",
             grade->points == CHAPTER_POINTS ? "good" : "", grade->points, remark, grade->points);
}

static void add_student(Text *html, const Gradebook *book, const Student *student) {
    html_add(html, "<tr><td class=name>");
    add_link(html, student);
    if (student->person->is_listed && strcmp(student->person->name, student->person->label) != 0)
        html_add(html, " <span class=faint>%s</span>", student->person->name);
    for (size_t c = 0; c < book->chapter_count; c++)
        add_grade(html, &student->grades[c]);
    GradeTotal total = gradebook_total(book, student, NULL);
    if (total.is_known)
        add_number(html, total.points);
    else
        add_not_graded(html);
    add_number(html, count_flags(student));
    html_add(html, "\n");
}

static void add_students(Text *html, const Gradebook *book) {
    html_add(html, "<h2 id=students>Students</h2>\n<p class=faint>Click a heading to sort, or a "
                   "student to read their feedback.</p>\n"
                   "<input id=filter type=search placeholder=\"Find a student\" aria-label=\"Find "
                   "a student\">\n"
                   "<div class=wide><table id=grades><thead><tr>");
    add_heading(html, "student", false);
    for (size_t c = 0; c < book->chapter_count; c++)
        add_heading(html, book->chapters[c]->name, true);
    add_heading(html, "total", true);
    add_heading(html, "flags", true);
    html_add(html, "<tbody>\n");
    for (size_t i = 0; i < book->student_count; i++)
        add_student(html, book, book->sorted[i]);
    html_add(html, "</table></div>\n");
}

static int by_size(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static void add_chapter(Text *html, const Gradebook *book, size_t chapter) {
    double *scores = memory_new(book->student_count, sizeof *scores), sum = 0;
    size_t bars[PLOT_BARS] = {0}, count = 0;
    for (size_t i = 0; i < book->student_count; i++) {
        const Grade *grade = &book->students[i].grades[chapter];
        if (grade->work == NULL || !grade->is_known ||
            (grade->points_overridden && grade->earned == 0))
            continue;
        sum += scores[count++] = grade->earned;
        bars[(int)grade->earned]++;
    }
    qsort(scores, count, sizeof *scores, by_size);
    html_add(html, "<tr><td class=name>%s", book->chapters[chapter]->name);
    add_number(html, count);
    if (count > 0) {
        add_number(html, sum / count);
        add_number(html, (scores[(count - 1) / 2] + scores[count / 2]) / 2);
    } else {
        html_add(html, "<td class=number>-<td class=number>-");
    }
    add_number(html, bars[CHAPTER_POINTS]);
    html_add(html, "<td>");
    plot_scores(html, bars);
    html_add(html, "\n");
    free(scores);
}

static void add_chapters(Text *html, const Gradebook *book) {
    html_add(html, "<h2 id=chapters>Scores by chapter</h2>\n<p class=faint>What the files earned, "
                   "before penalties and overrides.</p>\n"
                   "<div class=wide><table><thead><tr>");
    static const char *const headings[] = {"chapter", "graded", "mean", "median", "full marks"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        add_heading(html, headings[i], i > 0);
    html_add(html, "<th>from 0 to 10 points<tbody>\n");
    for (size_t c = 0; c < book->chapter_count; c++)
        add_chapter(html, book, c);
    html_add(html, "</table></div>\n");
}

static void add_mistakes(Text *html, const ClassStatistics *statistics) {
    html_add(html, "<h2 id=mistakes>Commonest mistakes</h2>\n");
    if (statistics->mistake_count == 0) {
        html_add(html, "<p>None was found.\n");
        return;
    }
    html_add(html, "<div class=wide><table id=commonest><thead><tr>");
    add_heading(html, "students", true);
    add_heading(html, "chapter", false);
    add_heading(html, "mistake", false);
    html_add(html, "<th>for example<tbody>\n");
    for (size_t i = 0; i < statistics->mistake_count && i < MOST_MISTAKES; i++) {
        const CommonMistake *mistake = &statistics->mistakes[i];
        html_add(html, "<tr>");
        add_number(html, mistake->student_count);
        html_add(html, "<td class=name>%s<td class=name>%s<td>%s\n", mistake->chapter,
                 mistake->kind, mistake->example);
    }
    html_add(html, "</table></div>\n");
}

static void add_timing(Text *html, const TimingRow *rows, size_t count) {
    html_add(html, "<h2 id=timing>Timing</h2>\n");
    size_t points = 0;
    for (size_t c = 0; c < count; c++)
        points += rows[c].count;
    if (points == 0) {
        html_add(html, "<p>No answer was timed.\n");
        return;
    }
    html_add(
        html,
        "<p class=faint>A dot is one answer's time over the reference's; point at it for the name. "
        "Left of the dashed "
        "line earns full points for speed. The bar is the plain version, which earns none.</p>\n");
    plot_times(html, rows, count);
}

static void add_setups(Text *html, const StringList *setups) {
    html_add(html, "<h2>How it was graded</h2>\n<ul class=faint>\n");
    for (size_t i = 0; i < setups->count; i++)
        html_add(html, "<li>%s\n", setups->items[i]);
    html_add(html, "</ul>\n");
}

void class_report_write(const Gradebook *book, FILE *file) {
    ClassStatistics statistics = class_statistics_collect(book);
    Text html = {0};
    html_start(&html, book->course->name);
    add_headline(&html, book);
    add_flag_lists(&html, book);
    add_students(&html, book);
    add_chapters(&html, book);
    add_mistakes(&html, &statistics);
    add_timing(&html, statistics.timing, book->chapter_count);
    add_setups(&html, &statistics.setups);
    html_finish(&html, true);
    fwrite(html.chars, 1, html.length, file);
    text_free(&html);
    class_statistics_free(&statistics);
}
