#include "grader/class/history/history.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/ledger/migration_json.h"
#include "grader/class/policy/cells.h"
#include "grader/class/policy/students.h"
#include "grader/class/support/csv.h"
#include "grader/class/support/escape.h"
#include "grader/course/date.h"

// `engines` maps the key of each record so far to the index of its verdict.
static void write_row(const Ledger *ledger, const Event *event, const StringMap *engines,
                      FILE *file) {
    const GradeEvent *grade = &event->grade;
    long verdict = string_map_get(engines, grade->state.record.hex);
    DateText when = date_text(event->at);
    CellValue value = cell_published_value(grade);
    const char *row[] = {when.chars,
                         grade->student,
                         grade->item,
                         grade->old,
                         value.chars,
                         event->reason,
                         grade->state.file.hex,
                         verdict != STRING_MAP_ABSENT ? ledger->events[verdict]->verdict.engine
                                                      : "",
                         event->author};
    StringList cells = {0};
    for (size_t i = 0; i < COUNT_OF(row); i++)
        strings_add(&cells, "%s", row[i]);
    csv_row_write(file, &cells);
}

void history_csv_write(const Gradebook *book, FILE *file) {
    const Ledger *ledger = &book->store->ledger;
    StringMap engines = {0};
    fputs("time,student,item,old,new,why,sha256,engine,by\n", file);
    for (size_t i = 0; i < ledger->event_count; i++) {
        const Event *event = ledger->events[i];
        if (event->kind == EVENT_VERDICT)
            string_map_set(&engines, event->verdict.record.hex, (long)i);
        else if (event->kind == EVENT_GRADE && event->reason != NULL)
            write_row(ledger, event, &engines, file);
    }
    string_map_free(&engines);
}

typedef struct {
    const Gradebook *book;
    const Student *student;
    StringList labels; // Every one that the student's grades have been under.
    bool has_grades;   // Among the events so far, apart from those of release 1.0.0.
} History;

static bool is_own_submitter(const Student *student, const char *key) {
    for (size_t i = 0; key != NULL && i < student->submitter_count; i++)
        if (strcmp(student->submitters[i]->key, key) == 0)
            return true;
    return false;
}

static const FileVersion *find_file(const History *history, const char *chapter,
                                    const Sha256 *file) {
    for (size_t c = 0; c < history->book->chapter_count; c++)
        if (strcmp(history->book->chapters[c]->name, chapter) == 0)
            return versions_find(&history->student->grades[c].versions, file->hex);
    return NULL;
}

// A file that a teammate sent is shown as it first arrived.
static void describe_arrival(const History *history, const Event *event, Text *text) {
    const ArrivalEvent *arrival = &event->arrival;
    const FileVersion *version = find_file(history, arrival->chapter, &arrival->file.sha256);
    if (!is_own_submitter(history->student, arrival->submitter) &&
        (version == NULL || version->first != event))
        return;
    text_add(text, "%s: %s (%.*s) arrived from %s in %s", arrival->chapter, arrival->file.path,
             SHORT_HASH_DIGITS, arrival->file.sha256.hex, arrival->submitter,
             event->source->download.source);
    if (arrival->file.submitted_at != 0)
        text_add(text, ", submitted %s", date_text(arrival->file.submitted_at).chars);
    if (arrival->file.is_marked_late)
        text_add(text, ", marked late");
}

static void describe_verdict(const History *history, const VerdictEvent *verdict, Text *text) {
    if (find_file(history, verdict->chapter, &verdict->file) == NULL)
        return;
    VerdictRecord record;
    text_add(text, "%s: %.*s was %s by engine %s with seed %llu", verdict->chapter,
             SHORT_HASH_DIGITS, verdict->file.hex, verdict->is_regrade ? "regraded" : "graded",
             verdict->engine, (unsigned long long)verdict->seed);
    if (store_load_record(history->book->store, &verdict->record, &record, NULL)) {
        size_t chapter = gradebook_find_chapter(history->book, verdict->chapter);
        Score score =
            score_weigh(record.criteria, gradebook_criteria_weights(history->book, chapter));
        text_add(text, ": ");
        score_write(text, &score);
    }
    record_free(&record);
}

static bool names_student(const History *history, const char *who) {
    const Gradebook *book = history->book;
    for (size_t a = 0; a < book->store->ledger.assignment_count; a++) {
        const char *team =
            students_team(book, history->student, &book->store->ledger.assignments[a]);
        if (team != NULL && name_is_same(team, who))
            return true;
    }
    return roster_find(&book->roster, who) == history->student - book->students ||
           strings_find(&history->labels, who) >= 0;
}

// The first settings, the seeds and what is set for other students explain no change of theirs.
static bool is_shown_setting(const History *history, const char *setting) {
    const char *key = strchr(setting, ']');
    bool is_personal = strncasecmp(setting, "[extensions", strlen("[extensions")) == 0 ||
                       strncasecmp(setting, "[aliases", strlen("[aliases")) == 0;
    if (key == NULL || !is_personal)
        return history->has_grades && strcasestr(setting, "] seed") == NULL;
    char *who = text_format("%.*s", (int)strcspn(key + 1, "="), key + 1);
    bool is_own = names_student(history, who);
    free(who);
    return is_own;
}

static void describe_rule(const History *history, const RuleEvent *rule, Text *text) {
    if (rule->student != NULL ? names_student(history, rule->student)
                              : is_shown_setting(history, rule->text))
        text_add(text, "%s %s: %s", rule->source, rule->is_removed ? "lost" : "gained", rule->text);
}

static void describe_grade(History *history, const Event *event, Text *text) {
    const GradeEvent *grade = &event->grade;
    history->has_grades |= !migration_made(event);
    if (event->reason != NULL && strings_find(&history->labels, grade->student) >= 0)
        text_add(text, "%s: %s%s%s", grade->item, grade->old, *grade->old != '\0' ? " -> " : "",
                 cell_published_value(grade).chars);
}

// Adds nothing if the event does not concern the student.
static void describe(History *history, const Event *event, Text *text) {
    const DismissalEvent *dismissal = &event->dismissal;
    if (event->kind == EVENT_ARRIVAL)
        describe_arrival(history, event, text);
    else if (event->kind == EVENT_VERDICT)
        describe_verdict(history, &event->verdict, text);
    else if (event->kind == EVENT_RULE)
        describe_rule(history, &event->rule, text);
    else if (event->kind == EVENT_GRADE)
        describe_grade(history, event, text);
    else if (event->kind == EVENT_CLOSE || event->kind == EVENT_REOPEN)
        text_add(text, "%s was %s", event->assignment,
                 event->kind == EVENT_CLOSE ? "closed" : "reopened");
    else if (event->kind == EVENT_DISMISSAL && dismissal->student != NULL &&
             strings_find(&history->labels, dismissal->student) >= 0)
        text_add(text, "a flag was %s: %s", dismissal->is_undone ? "raised again" : "dismissed",
                 dismissal->text);
}

static StringList list_labels(const Ledger *ledger, const Student *student) {
    StringList labels = {0};
    strings_add(&labels, "%s", student->person->label);
    for (size_t i = 0; i < ledger->event_count; i++) {
        const Event *event = ledger->events[i];
        if (event->kind == EVENT_GRADE && is_own_submitter(student, event->grade.submitter) &&
            strings_find(&labels, event->grade.student) < 0)
            strings_add(&labels, "%s", event->grade.student);
    }
    return labels;
}

void history_print(const Gradebook *book, const Student *student) {
    const Ledger *ledger = &book->store->ledger;
    History history = {book, student, list_labels(ledger, student), false};
    const Event *last_shown = NULL;
    printf("History of %s\n", student->person->label);
    for (size_t i = 0; i < ledger->event_count; i++) {
        const Event *event = ledger->events[i];
        Text text = {0};
        describe(&history, event, &text);
        if (text.length == 0)
            continue;
        if (event->reason != NULL)
            text_add(&text, " (%s)", event->reason);
        if (last_shown == NULL || event->at != last_shown->at ||
            strcmp(event->author, last_shown->author) != 0)
            printf("\n%s, by %s\n", date_text(event->at).chars, event->author);
        char *line = escape_line(text.chars);
        printf("  %s\n", line);
        free(line);
        text_free(&text);
        last_shown = event;
    }
    printf("\nEach file is in %s, under its whole hash.\n", book->store->files_folder);
    strings_free(&history.labels);
}
