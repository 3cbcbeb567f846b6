#include "grader/class/ledger/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

void ledger_free(Ledger *ledger) {
    for (size_t i = 0; i < ledger->submitter_count; i++) {
        Submitter *submitter = &ledger->submitters[i];
        for (size_t w = 0; w < submitter->work_count; w++)
            free(submitter->work[w].arrivals);
        free(submitter->work);
        free(submitter->entries);
        free(submitter->key);
        identity_free(&submitter->identity);
    }
    for (size_t i = 0; i < ledger->event_count; i++)
        event_free(ledger->events[i]);
    StringMap *maps[] = {&ledger->index_by_key, &ledger->verdicts, &ledger->rules,
                         &ledger->dismissals,   &ledger->grades,   &ledger->grades_by_submitter};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        string_map_free(maps[i]);
    void *owned[] = {ledger->course_path, ledger->author,  ledger->events,
                     ledger->assignments, ledger->retired, ledger->submitters};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *ledger = (Ledger){0};
}

StringList ledger_chapters(const Ledger *ledger) {
    StringList chapters = {0};
    for (size_t i = 0; i < ledger->assignment_count; i++)
        strings_append(&chapters, &ledger->assignments[i].chapters);
    return chapters;
}

static LedgerAssignment *find_in(LedgerAssignment *list, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i].name, name) == 0)
            return &list[i];
    return NULL;
}

LedgerAssignment *ledger_find_assignment(const Ledger *ledger, const char *name) {
    return find_in(ledger->assignments, ledger->assignment_count, name);
}

LedgerAssignment *ledger_find_retired(const Ledger *ledger, const char *name) {
    return find_in(ledger->retired, ledger->retired_count, name);
}

const LedgerAssignment *ledger_find_owner(const Ledger *ledger, const char *chapter) {
    for (size_t i = 0; i < ledger->assignment_count; i++)
        if (strings_find(&ledger->assignments[i].chapters, chapter) >= 0)
            return &ledger->assignments[i];
    return NULL;
}

Submitter *ledger_find_submitter(const Ledger *ledger, const char *key) {
    long index = string_map_get(&ledger->index_by_key, key);
    return index != STRING_MAP_ABSENT ? &ledger->submitters[index] : NULL;
}

// Each index of events has a key of two parts.
static const Event *look_up(const Ledger *ledger, const StringMap *map, const char *first,
                            const char *second) {
    char *key = text_format("%s\n%s", first, second);
    long index = string_map_get(map, key);
    free(key);
    return index != STRING_MAP_ABSENT ? ledger->events[index] : NULL;
}

static void index_last_event(const Ledger *ledger, StringMap *map, const char *first,
                             const char *second) {
    char *key = text_format("%s\n%s", first, second);
    string_map_set(map, key, (long)ledger->event_count - 1);
    free(key);
}

const Event *ledger_find_verdict(const Ledger *ledger, const char *chapter, const Sha256 *file) {
    return look_up(ledger, &ledger->verdicts, chapter, file->hex);
}

const Event *ledger_find_rule(const Ledger *ledger, const char *source, const char *text) {
    const Event *event = look_up(ledger, &ledger->rules, source, text);
    return event != NULL && !event->rule.is_removed ? event : NULL;
}

const Event *ledger_find_dismissal(const Ledger *ledger, const char *flag) {
    const Event *event = look_up(ledger, &ledger->dismissals, flag, "");
    return event != NULL && !event->dismissal.is_undone ? event : NULL;
}

const Event *ledger_find_grade(const Ledger *ledger, const char *student, const char *item) {
    const Event *event = look_up(ledger, &ledger->grades, student, item);
    return event != NULL && !event->grade.is_removed ? event : NULL;
}

const char *ledger_find_label(const Ledger *ledger, const Submitter *submitter) {
    const Event *event = look_up(ledger, &ledger->grades_by_submitter, submitter->key, "");
    return event != NULL ? event->grade.student : NULL;
}

// Moodle numbers its groups and its participants separately, so there the name is needed too.
char *submitter_key(const Identity *identity) {
    bool needs_name = identity->layout == LAYOUT_MOODLE;
    return text_format("%s %s%s%s", layout_names[identity->layout], identity->id,
                       needs_name ? " " : "", needs_name ? identity->name : "");
}

ChapterWork *submitter_find_work(const Submitter *submitter, const char *chapter) {
    for (size_t i = 0; i < submitter->work_count; i++)
        if (strcmp(submitter->work[i].chapter, chapter) == 0)
            return &submitter->work[i];
    return NULL;
}

AssignmentEntry *submitter_find_entry(const Submitter *submitter, const char *assignment) {
    for (size_t i = 0; i < submitter->entry_count; i++)
        if (strcmp(submitter->entries[i].assignment, assignment) == 0)
            return &submitter->entries[i];
    return NULL;
}

bool arrival_counts(const Event *arrival, const LedgerAssignment *owner) {
    return owner != NULL && (arrival->is_taken || strcmp(arrival->assignment, owner->name) == 0);
}

static Submitter *ensure_submitter(Ledger *ledger, const Identity *identity) {
    char *key = submitter_key(identity);
    Submitter *submitter = ledger_find_submitter(ledger, key);
    if (submitter == NULL) {
        string_map_set(&ledger->index_by_key, key, (long)ledger->submitter_count);
        ledger->submitters =
            memory_grow(ledger->submitters, ledger->submitter_count, sizeof(Submitter));
        submitter = &ledger->submitters[ledger->submitter_count++];
        submitter->key = text_copy(key);
        submitter->identity = identity_new(identity->layout, identity->id, "");
    }
    free(key);
    return submitter;
}

static ChapterWork *ensure_work(Submitter *submitter, const char *chapter) {
    ChapterWork *work = submitter_find_work(submitter, chapter);
    if (work == NULL) {
        submitter->work = memory_grow(submitter->work, submitter->work_count, sizeof *work);
        work = &submitter->work[submitter->work_count++];
        work->chapter = chapter;
    }
    return work;
}

// Whether a submission that was added later is known to have been sent earlier. `other` may be
// NULL.
static bool is_older(const Event *event, const Event *other) {
    return other != NULL && stamp_compare(event->submission.stamp, other->submission.stamp) < 0;
}

static void set_entry(Submitter *submitter, const char *assignment, const Event *event) {
    AssignmentEntry *entry = submitter_find_entry(submitter, assignment);
    if (entry == NULL) {
        submitter->entries = memory_grow(submitter->entries, submitter->entry_count, sizeof *entry);
        entry = &submitter->entries[submitter->entry_count++];
    }
    const SubmissionEvent *submission = &event->submission;
    if (submission->documents.count > 0 && !is_older(event, entry->with_documents))
        entry->with_documents = event;
    if (!is_older(event, entry->event))
        *entry = (AssignmentEntry){assignment,
                                   event,
                                   submission->notes,
                                   submission->feedback_prefix,
                                   submission->upload_name,
                                   entry->with_documents};
}

static bool is_newest(const Submitter *submitter, const Event *event) {
    for (size_t i = 0; i < submitter->entry_count; i++)
        if (is_older(event, submitter->entries[i].event))
            return false;
    return true;
}

// A name or an address may change, so an older submission only fills in what is not known.
static void update_detail(char **field, const char *value, bool is_newest) {
    if (is_newest || **field == '\0')
        identity_set(field, value);
}

static void add_submission(Ledger *ledger, const Event *event) {
    const SubmissionEvent *submission = &event->submission;
    Submitter *submitter = ensure_submitter(ledger, &submission->identity);
    Identity *identity = &submitter->identity;
    bool newest = is_newest(submitter, event);
    update_detail(&identity->name, submission->identity.name, newest);
    update_detail(&identity->email, submission->identity.email, newest);
    update_detail(&identity->student_id, submission->identity.student_id, newest);
    identity->has_namesake |= submission->identity.has_namesake;
    set_entry(submitter, event->assignment, event);
    for (size_t i = 0; i < submission->chapters.count; i++) {
        ChapterWork *work = ensure_work(submitter, submission->chapters.items[i]);
        if (!is_older(event, work->submission))
            work->submission = event;
    }
}

static bool add_arrival(Ledger *ledger, const LedgerAssignment *assignment, Event *event) {
    Submitter *submitter = ledger_find_submitter(ledger, event->arrival.submitter);
    if (submitter == NULL || event->source == NULL)
        return false;
    event->is_taken = strings_find(&assignment->chapters, event->arrival.chapter) >= 0;
    ChapterWork *work = ensure_work(submitter, event->arrival.chapter);
    work->arrivals = memory_grow(work->arrivals, work->arrival_count, sizeof(const Event *));
    work->arrivals[work->arrival_count++] = event;
    return true;
}

// Takes the named assignment out of a list, and copies it to `found`, if it is there.
static void take_out(LedgerAssignment *list, size_t *count, const char *name,
                     LedgerAssignment *found) {
    LedgerAssignment *item = find_in(list, *count, name);
    if (item == NULL)
        return;
    *found = *item;
    memmove(item, item + 1, (--*count - (size_t)(item - list)) * sizeof *item);
}

static const char *first_chapter(const LedgerAssignment *assignment) {
    const char *first = "";
    for (size_t i = 0; i < assignment->chapters.count; i++)
        if (i == 0 || strcmp(assignment->chapters.items[i], first) < 0)
            first = assignment->chapters.items[i];
    return first;
}

static int by_first_chapter(const void *a, const void *b) {
    return strcmp(first_chapter(a), first_chapter(b));
}

static void append(LedgerAssignment **list, size_t *count, LedgerAssignment assignment) {
    *list = memory_resize(*list, *count + 1, sizeof assignment);
    (*list)[(*count)++] = assignment;
    qsort(*list, *count, sizeof assignment, by_first_chapter);
}

static void inherit(Ledger *ledger, LedgerAssignment *assignment, const LedgerAssignment *former) {
    assignment->notes = former->notes;
    assignment->worksheet = former->worksheet;
    for (size_t i = 0; i < ledger->submitter_count; i++) {
        const AssignmentEntry *entry = submitter_find_entry(&ledger->submitters[i], former->name);
        if (entry == NULL)
            continue;
        AssignmentEntry old = *entry; // set_entry may move the entries.
        if (old.with_documents != NULL)
            set_entry(&ledger->submitters[i], assignment->name, old.with_documents);
        set_entry(&ledger->submitters[i], assignment->name, old.event);
    }
}

static void define_assignment(Ledger *ledger, const Event *event) {
    LedgerAssignment assignment = {.name = event->assignment};
    take_out(ledger->assignments, &ledger->assignment_count, assignment.name, &assignment);
    take_out(ledger->retired, &ledger->retired_count, assignment.name, &assignment);
    assignment.chapters = event->definition.chapters;
    assignment.seed = event->definition.seed;
    const char *replaces = event->definition.replaces;
    const LedgerAssignment *former = replaces ? ledger_find_retired(ledger, replaces) : NULL;
    if (former != NULL)
        inherit(ledger, &assignment, former);
    if (assignment.chapters.count > 0)
        append(&ledger->assignments, &ledger->assignment_count, assignment);
    else
        append(&ledger->retired, &ledger->retired_count, assignment);
}

static bool add_to_assignment(Ledger *ledger, Event *event) {
    LedgerAssignment *assignment = ledger_find_assignment(ledger, event->assignment);
    if (assignment == NULL)
        return false;
    switch (event->kind) {
    case EVENT_DOWNLOAD:
        assignment->notes = event->download.notes;
        return true;
    case EVENT_WORKSHEET:
        assignment->worksheet = event->worksheet;
        return true;
    case EVENT_SUBMISSION:
        add_submission(ledger, event);
        return true;
    case EVENT_ARRIVAL:
        return add_arrival(ledger, assignment, event);
    case EVENT_CLOSE:
        assignment->closed = event;
        return event->close.weight_count == assignment->chapters.count;
    default:
        assignment->closed = NULL;
        return true;
    }
}

static bool update_indexes(Ledger *ledger, Event *event) {
    switch (event->kind) {
    case EVENT_ASSIGNMENT:
        define_assignment(ledger, event);
        return true;
    case EVENT_VERDICT:
        event->previous = ledger_find_verdict(ledger, event->verdict.chapter, &event->verdict.file);
        index_last_event(ledger, &ledger->verdicts, event->verdict.chapter,
                         event->verdict.file.hex);
        return true;
    case EVENT_RULE:
        index_last_event(ledger, &ledger->rules, event->rule.source, event->rule.text);
        return true;
    case EVENT_DISMISSAL:
        index_last_event(ledger, &ledger->dismissals, event->dismissal.flag, "");
        return true;
    case EVENT_GRADE:
        index_last_event(ledger, &ledger->grades, event->grade.student, event->grade.item);
        if (event->grade.submitter != NULL)
            index_last_event(ledger, &ledger->grades_by_submitter, event->grade.submitter, "");
        return true;
    default:
        return add_to_assignment(ledger, event);
    }
}

bool ledger_add(Ledger *ledger, Event *event) {
    if (event->author == NULL) {
        event->at = time(NULL);
        event->author = event_text(ledger->author != NULL ? ledger->author : "");
    }
    if (event->kind == EVENT_DOWNLOAD) {
        ledger->download_count++;
        ledger->latest_download = event;
    }
    event->source = ledger->latest_download;
    event->download_number = ledger->download_count;
    ledger->events = memory_grow(ledger->events, ledger->event_count, sizeof(Event *));
    ledger->events[ledger->event_count++] = event;
    return update_indexes(ledger, event);
}
