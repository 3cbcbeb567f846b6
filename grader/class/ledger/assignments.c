#include "grader/class/ledger/assignments.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"
#include "grader/engine/grade.h"

static bool has_same_chapters(const StringList *a, const StringList *b) {
    for (size_t i = 0; i < a->count; i++)
        if (strings_find(b, a->items[i]) < 0)
            return false;
    return a->count == b->count;
}

// Feedback shows the seed, so a new assignment must not get an earlier one's.
static uint64_t draw_unused_seed(const Ledger *ledger) {
    for (;;) {
        uint64_t seed = grade_draw_seed();
        size_t i = 0;
        while (i < ledger->assignment_count && ledger->assignments[i].seed != seed)
            i++;
        if (i == ledger->assignment_count)
            return seed;
    }
}

static void define(Ledger *ledger, const char *name, const StringList *chapters,
                   const char *replaces) {
    const LedgerAssignment *known = ledger_find_assignment(ledger, name);
    if (known != NULL ? has_same_chapters(&known->chapters, chapters) : chapters->count == 0)
        return;
    if (known == NULL)
        known = ledger_find_retired(ledger, name);
    Event *event = event_new(EVENT_ASSIGNMENT, name, NULL);
    strings_append(&event->definition.chapters, chapters);
    event->definition.seed = known != NULL ? known->seed : draw_unused_seed(ledger);
    event->definition.replaces = event_text(replaces);
    ledger_add(ledger, event);
}

// A closed assignment keeps its chapters, even if the course file gives them to another.
static StringList open_chapters(const Ledger *ledger, const Assignment *rules) {
    StringList chapters = {0};
    for (size_t i = 0; i < rules->chapters.count; i++) {
        const LedgerAssignment *owner = ledger_find_owner(ledger, rules->chapters.items[i]);
        if (owner == NULL || owner->closed == NULL)
            strings_add(&chapters, "%s", rules->chapters.items[i]);
    }
    return chapters;
}

// An assignment under which work for one of the chapters was taken, or NULL.
static const char *find_former_owner(const Ledger *ledger, const StringList *chapters) {
    for (size_t i = 0; i < ledger->event_count; i++) {
        const Event *event = ledger->events[i];
        if (event->kind == EVENT_ARRIVAL && event->is_taken &&
            strings_find(chapters, event->arrival.chapter) >= 0)
            return event->assignment;
    }
    return NULL;
}

// An assignment with no download of its own joins the gradebook only if it has been given
// chapters that already have work, as when it is renamed.
static void follow_assignment(Ledger *ledger, const Assignment *rules) {
    const LedgerAssignment *known = ledger_find_assignment(ledger, rules->name);
    if (known != NULL && known->closed != NULL)
        return;
    StringList chapters = open_chapters(ledger, rules);
    const char *former = known == NULL ? find_former_owner(ledger, &chapters) : NULL;
    if (known != NULL || former != NULL)
        define(ledger, rules->name, &chapters,
               former != NULL && strcmp(former, rules->name) != 0 ? former : NULL);
    strings_free(&chapters);
}

void assignments_follow_course(Ledger *ledger, const Course *course) {
    for (size_t i = ledger->assignment_count; course->assignment_count > 0 && i-- > 0;) {
        const LedgerAssignment *assignment = &ledger->assignments[i];
        const Assignment *rules = course_find_assignment(course, assignment->name);
        if (assignment->closed == NULL &&
            (rules == NULL || strcmp(rules->name, assignment->name) != 0))
            define(ledger, assignment->name, &(StringList){0}, NULL);
    }
    for (size_t i = 0; i < course->assignment_count; i++)
        follow_assignment(ledger, &course->assignments[i]);
}

// A whole workbook sent for the second assignment also holds the first one's files, and may hold
// the third's. So an assignment is a candidate only if it has over half as many submissions as the
// most common one. Among several candidates, those that are new to the ledger are chosen.
static void infer(const Ledger *ledger, const Course *course, const Download *download,
                  StringList *names) {
    size_t *counts = memory_new(course->assignment_count, sizeof *counts), most = 0, candidates = 0;
    for (size_t i = 0; i < course->assignment_count; i++) {
        counts[i] = download_count_with_work(download, &course->assignments[i].chapters);
        most = counts[i] > most ? counts[i] : most;
    }
    for (size_t i = 0; i < course->assignment_count; i++)
        candidates += 2 * counts[i] > most;
    for (size_t i = 0; i < course->assignment_count; i++) {
        const char *name = course->assignments[i].name;
        bool is_new = ledger_find_assignment(ledger, name) == NULL;
        if (course->assignment_count == 1 || (2 * counts[i] > most && (candidates == 1 || is_new)))
            strings_add(names, "%s", name);
    }
    free(counts);
}

bool assignments_had_download(const Ledger *ledger, const char *name, const Download *download) {
    for (size_t i = 0; i < ledger->event_count; i++) {
        const Event *event = ledger->events[i];
        if (event->kind == EVENT_DOWNLOAD && strcmp(event->assignment, name) == 0 &&
            strcmp(event->download.hash.hex, download->hash.hex) == 0)
            return true;
    }
    return false;
}

bool assignments_choose(const Ledger *ledger, const Course *course, const Download *download,
                        const char *wanted, StringList *names, Text *error) {
    if (course->assignment_count == 0) {
        char *name = escape_text(wanted != NULL ? wanted : UNNAMED_ASSIGNMENT);
        strings_add(names, "%s", name);
        free(name);
    } else if (wanted == NULL) {
        for (size_t i = 0; i < course->assignment_count; i++)
            if (assignments_had_download(ledger, course->assignments[i].name, download))
                strings_add(names, "%s", course->assignments[i].name);
        if (names->count == 0)
            infer(ledger, course, download, names);
    } else if (course_find_assignment(course, wanted) != NULL) {
        strings_add(names, "%s", course_find_assignment(course, wanted)->name);
    }
    if (names->count > 0)
        return true;
    text_add(error, "%s Give --assignment one of:",
             wanted ? "the course file has no such assignment."
                    : "cannot tell which assignment this download is.");
    for (size_t i = 0; i < course->assignment_count; i++)
        text_add(error, "%s %s", i ? "," : "", course->assignments[i].name);
    return false;
}

// Without a course file's list, an assignment keeps its chapters, and gains each one that has work
// in this download and is in no other assignment.
static StringList grow_chapters(const Ledger *ledger, const ExerciseList *exercises,
                                const Download *download, const char *name) {
    StringList chapters = {0};
    const LedgerAssignment *known = ledger_find_assignment(ledger, name);
    if (known != NULL)
        strings_append(&chapters, &known->chapters);
    for (size_t i = 0; i < exercises->count; i++) {
        const char *chapter = exercises->items[i].name;
        if (ledger_find_owner(ledger, chapter) == NULL && download_has_work(download, chapter))
            strings_add(&chapters, "%s", chapter);
    }
    return chapters;
}

const LedgerAssignment *assignments_begin(Ledger *ledger, const Course *course,
                                          const ExerciseList *exercises, const Download *download,
                                          const char *name) {
    const Assignment *rules = course_find_assignment(course, name);
    StringList chapters = rules != NULL ? open_chapters(ledger, rules)
                                        : grow_chapters(ledger, exercises, download, name);
    define(ledger, name, &chapters, NULL);
    strings_free(&chapters);
    return ledger_find_assignment(ledger, name);
}
