#include "grader/class/history/rule_log.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/intake/decision_file.h"
#include "grader/class/policy/roster.h"
#include "grader/class/support/escape.h"

const char course_file_source[] = "course file";

// One file's rules, while they are compared with the ledger's.
typedef struct {
    Ledger *ledger;
    const char *source;
    bool has_download;
    StringMap current; // A set of their texts.
} RuleFile;

static void add_event(RuleFile *file, const char *text, const char *student, bool is_removed) {
    Event *event = event_new(EVENT_RULE, NULL, NULL);
    event->rule = (RuleEvent){text_copy(file->source), text_copy(text), event_text(student),
                              is_removed, file->has_download};
    ledger_add(file->ledger, event);
}

static void add_rule(RuleFile *file, const char *text, const char *student) {
    char *escaped = escape_line(text);
    string_map_set(&file->current, escaped, 0);
    if (ledger_find_rule(file->ledger, file->source, escaped) == NULL)
        add_event(file, escaped, student, false);
    free(escaped);
}

// Records the removal of each rule that add_rule was not given.
static void finish(RuleFile *file) {
    for (size_t i = 0, count = file->ledger->event_count; i < count; i++) {
        const Event *event = file->ledger->events[i];
        if (event->kind == EVENT_RULE && !string_map_has(&file->current, event->rule.text) &&
            ledger_find_rule(file->ledger, file->source, event->rule.text) == event)
            add_event(file, event->rule.text, event->rule.student, true);
    }
    string_map_free(&file->current);
}

static void log_settings(RuleFile file, const Course *course) {
    for (size_t i = 0; i < course->settings.count; i++)
        add_rule(&file, course->settings.items[i], NULL);
    finish(&file);
}

static void add_person(RuleFile *file, const Person *person) {
    Text text = {0};
    text_add(&text, "%s", person->label);
    const char *details[] = {person->name, person->id, person->email, person->canvas_id};
    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (*details[i] != '\0' && strcmp(details[i], person->label) != 0)
            text_add(&text, ", %s", details[i]);
    for (size_t i = 0; i < person->teams.count; i++)
        text_add(&text, ", %s", person->teams.items[i]);
    add_rule(file, text.chars, person->label);
    text_free(&text);
}

static bool log_roster(RuleFile file, const Course *course, Text *error) {
    Roster roster = {0};
    bool valid =
        course->roster == NULL || roster_read(&roster, course->roster, course->encoding, error);
    for (size_t i = 0; valid && i < roster.count; i++)
        add_person(&file, &roster.people[i]);
    if (valid)
        finish(&file);
    roster_free(&roster);
    return valid;
}

static void log_decisions(RuleFile file, const DecisionFile *decisions) {
    for (size_t i = 0; i < decisions->count; i++)
        add_rule(&file, decisions->rows[i].text, decisions->rows[i].student);
    finish(&file);
}

bool rule_log_update(ResultsStore *store, const Course *course, bool has_download, Text *error) {
    RuleFile file = {&store->ledger, course_file_source, has_download, {0}};
    log_settings(file, course);
    file.source = "roster";
    bool valid = log_roster(file, course, error);
    for (DecisionFileKind kind = 0; valid && kind < DECISION_FILES; kind++) {
        DecisionFile decisions;
        file.source = decision_file_names[kind];
        valid = decision_file_read(&decisions, kind, store->folder, course->encoding, error);
        if (valid)
            log_decisions(file, &decisions);
        decision_file_free(&decisions);
    }
    return valid;
}
