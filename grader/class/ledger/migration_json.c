#include "grader/class/ledger/migration_json.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/intake/submission_json.h"
#include "grader/class/ledger/event_json.h"
#include "grader/class/ledger/record_json.h"
#include "grader/engine/core/catalogue.h"

#define RELEASE "release 1.0.0"
#define VERSION_KEYS "sha256 path submitted_at late team unread_time record"

static const char reason[] = "from the results of " RELEASE;

// An arrival, with the number of the old download that brought it.
typedef struct {
    Event *event;
    long download;
    size_t position;
} OldArrival;

typedef struct {
    Ledger *ledger;
    Migration *migration;
    OldArrival *arrivals;
    size_t arrival_count;
    StringList latest_records;
} Converter;

static void read_assignment(const JsonField *object, uint64_t seed, Ledger *ledger) {
    Event *definition = event_new(EVENT_ASSIGNMENT, object->key, reason);
    definition->definition.chapters = field_strings(field_required(object, "chapters"));
    definition->definition.seed = seed;
    ledger_add(ledger, definition);
    Event *worksheet = event_new(EVENT_WORKSHEET, object->key, reason);
    worksheet_from_json(field_optional(object, "worksheet"), &worksheet->worksheet);
    if (worksheet_exists(&worksheet->worksheet) && definition->definition.chapters.count > 0)
        ledger_add(ledger, worksheet);
    else
        event_free(worksheet);
    field_check_keys(object, "chapters notes download worksheet");
}

static void read_download(const JsonField *object, Ledger *ledger) {
    Event *event = event_new(EVENT_DOWNLOAD, object->key, reason);
    event->download = (DownloadEvent){text_copy("its latest download"),
                                      field_sha256(field_required(object, "download")),
                                      field_notes(field_required(object, "notes"))};
    if (ledger_find_assignment(ledger, object->key) != NULL)
        ledger_add(ledger, event);
    else
        event_free(event);
}

// Canvas's prefix is name_USERID_ATTACHMENTID_.
static int64_t attachment_in(const char *prefix, const Identity *identity) {
    char *before = text_format("_%s_", identity->id);
    const char *found = identity->layout == LAYOUT_CANVAS ? strstr(prefix, before) : NULL;
    int64_t attachment = found != NULL ? strtoll(found + strlen(before), NULL, 10) : 0;
    free(before);
    return attachment;
}

static void add_submission(Ledger *ledger, const JsonField *sender,
                           const LedgerAssignment *assignment, const char *prefix, NoteList notes) {
    Event *event = event_new(EVENT_SUBMISSION, assignment->name, reason);
    SubmissionEvent *submission = &event->submission;
    submission->identity = identity_from_json(sender);
    submission->stamp.attachment = attachment_in(prefix, &submission->identity);
    submission->feedback_prefix = text_copy(prefix);
    submission->notes = notes;
    submission->ungraded = ungraded_from_json(field_optional(sender, "held"));
    strings_append(&submission->chapters, &assignment->chapters);
    ledger_add(ledger, event);
}

static void read_entries(const JsonField *sender, Ledger *ledger) {
    JsonField notes = field_required(sender, "notes"),
              prefixes = field_required(sender, "return_as");
    for (JsonField member = field_first_member(&notes); member.value != NULL; field_next(&member)) {
        const LedgerAssignment *assignment = ledger_find_assignment(ledger, member.key);
        const char *prefix = field_text(field_required(&prefixes, member.key));
        if (assignment != NULL)
            add_submission(ledger, sender, assignment, prefix, field_notes(member));
    }
}

static Event *read_version(const JsonField *object, const char *assignment, const char *submitter,
                           const char *chapter, StringList *records) {
    Event *event = event_new(EVENT_ARRIVAL, assignment, reason);
    event->arrival = (ArrivalEvent){.submitter = text_copy(submitter),
                                    .chapter = event_text(chapter),
                                    .file = submitted_file_from_json(object)};
    Sha256 record = field_sha256(field_optional(object, "record"));
    if (*record.hex != '\0')
        strings_add(records, "%s", record.hex);
    return event;
}

static void queue_arrival(Converter *converter, Event *event, long download) {
    size_t position = converter->arrival_count++;
    converter->arrivals = memory_grow(converter->arrivals, position, sizeof(OldArrival));
    converter->arrivals[position] = (OldArrival){event, download, position};
}

// The course file may have moved the chapter to an assignment that this sender never had.
static const Submitter *ensure_entry(Ledger *ledger, const JsonField *sender, const char *key,
                                     const LedgerAssignment *owner) {
    const Submitter *submitter = ledger_find_submitter(ledger, key);
    if (submitter == NULL || submitter_find_entry(submitter, owner->name) == NULL)
        add_submission(ledger, sender, owner, "", (NoteList){0});
    return ledger_find_submitter(ledger, key);
}

static void read_work(Converter *converter, const JsonField *sender, const char *key,
                      const JsonField *work) {
    const LedgerAssignment *owner = ledger_find_owner(converter->ledger, work->key);
    if (owner == NULL) // It was in no gradebook.
        return;
    const Submitter *submitter = ensure_entry(converter->ledger, sender, key, owner);
    Event *latest = read_version(work, owner->name, key, work->key, &converter->latest_records);
    latest->arrival.is_work = field_bool(field_required(work, "is_work"));
    latest->arrival.notes = field_notes(field_required(work, "notes"));
    latest->arrival.file.attachment =
        submitter_find_entry(submitter, owner->name)->event->submission.stamp.attachment;
    long download = field_integer(field_required(work, "arrival"));
    queue_arrival(converter, latest, download);
    JsonField graded = field_optional(work, "graded");
    field_check_keys(work, VERSION_KEYS " is_work notes arrival graded");
    if (graded.value == NULL)
        return;
    field_check_keys(&graded, VERSION_KEYS);
    Event *earlier =
        read_version(&graded, owner->name, key, work->key, &converter->migration->records);
    earlier->arrival.is_work = latest->arrival.is_work;
    if (strcmp(earlier->arrival.file.sha256.hex, latest->arrival.file.sha256.hex) != 0)
        queue_arrival(converter, earlier, download - 1);
    else
        event_free(earlier);
}

static void read_sender(Converter *converter, const JsonField *sender) {
    Identity identity = identity_from_json(sender);
    char *key = submitter_key(&identity);
    if (ledger_find_submitter(converter->ledger, key) != NULL)
        field_refuse(*sender, "has the layout and id of an earlier one");
    read_entries(sender, converter->ledger);
    JsonField files = field_optional(sender, "files");
    for (JsonField work = field_first_member(&files); work.value != NULL; field_next(&work))
        read_work(converter, sender, key, &work);
    field_check_keys(sender, "layout id name email sid has_namesake notes return_as held files");
    identity_free(&identity);
    free(key);
}

static int by_download(const void *a, const void *b) {
    const OldArrival *left = a, *right = b;
    if (left->download != right->download)
        return left->download > right->download ? 1 : -1;
    return left->position > right->position ? 1 : -1;
}

// The order of the old downloads is kept, because it may be all that tells which file is newer.
static void add_arrivals(Converter *converter) {
    if (converter->arrival_count > 0)
        qsort(converter->arrivals, converter->arrival_count, sizeof(OldArrival), by_download);
    for (size_t i = 0; i < converter->arrival_count; i++) {
        const OldArrival *arrival = &converter->arrivals[i];
        if (i == 0 || arrival->download != arrival[-1].download) {
            Event *download = event_new(EVENT_DOWNLOAD, arrival->event->assignment, reason);
            download->download.source = text_copy("an earlier download");
            ledger_add(converter->ledger, download);
        }
        ledger_add(converter->ledger, arrival->event);
    }
    free(converter->arrivals);
}

bool migration_made(const Event *event) {
    return event->reason != NULL && strcmp(event->reason, reason) == 0;
}

void migration_read_ledger(const JsonField *root, Ledger *ledger, Migration *migration) {
    migration->is_needed = true;
    Converter converter = {.ledger = ledger, .migration = migration};
    uint64_t seed = field_integer(field_required(root, "seed"));
    ledger->course_path = field_copy_text(field_optional(root, "course"));
    field_integer(field_optional(root, "arrivals"));
    JsonField assignments = field_required(root, "assignments"),
              senders = field_required(root, "senders");
    for (JsonField each = field_first_member(&assignments); each.value != NULL; field_next(&each))
        read_assignment(&each, seed, ledger);
    for (JsonField each = field_first_member(&senders); each.value != NULL; field_next(&each))
        read_sender(&converter, &each);
    add_arrivals(&converter);
    for (JsonField each = field_first_member(&assignments); each.value != NULL; field_next(&each))
        read_download(&each, ledger);
    strings_append(&migration->records, &converter.latest_records);
    strings_free(&converter.latest_records);
    field_check_keys(root, "version seed course arrivals assignments senders published");
}

static bool is_timed(const char *root, const char *name) {
    ChapterFiles chapter;
    Text ignored = {0};
    bool found = catalogue_find(root, name, &chapter, &ignored);
    bool timed = found && file_exists(chapter.plain);
    if (found)
        catalogue_free(&chapter);
    text_free(&ignored);
    return timed;
}

static void add_verdict(const char *folder, const char *root, const char *key, Ledger *ledger,
                        Text *error) {
    static const double without_speed[CRITERIA] = {1, 1, 1, 0};
    char *path = text_format("%s/store/records/%s.json", folder, key);
    VerdictRecord record;
    if (record_load(path, &record, error) && record_is_complete(&record, without_speed)) {
        Event *event = event_new(EVENT_VERDICT, NULL, reason);
        event->verdict = (VerdictEvent){.chapter = event_text(record.chapter),
                                        .file = record.sha256,
                                        .engine = text_copy(RELEASE),
                                        .check = text_copy(""),
                                        .seed = record.seed,
                                        .device = event_text(record.device),
                                        .skips_speed = record.criteria[CRITERION_SPEED].outcome ==
                                                           OUTCOME_ABSENT &&
                                                       is_timed(root, record.chapter),
                                        .is_regrade = record.replaced != NULL};
        snprintf(event->verdict.record.hex, sizeof event->verdict.record.hex, "%s", key);
        ledger_add(ledger, event);
    }
    record_free(&record);
    free(path);
}

// Records that the old ledger did not use come first. They serve if the course's settings change.
static void add_verdicts(const Migration *migration, const char *folder, const char *root,
                         Ledger *ledger, Text *error) {
    const StringList *used = &migration->records;
    StringMap last_use = {0};
    for (size_t i = 0; i < used->count; i++)
        string_map_set(&last_use, used->items[i], (long)i);
    char *records = text_format("%s/store/records", folder);
    struct dirent **names = NULL;
    for (int i = 0, count = scandir(records, &names, NULL, alphasort); i < count; i++) {
        char *key = names[i]->d_name;
        bool is_record = strspn(key, "0123456789abcdef") == SHA256_DIGITS &&
                         strcmp(key + SHA256_DIGITS, ".json") == 0;
        key[strcspn(key, ".")] = '\0';
        if (is_record && !string_map_has(&last_use, key))
            add_verdict(folder, root, key, ledger, error);
        free(names[i]);
    }
    for (size_t i = 0; i < used->count; i++)
        if (string_map_get(&last_use, used->items[i]) == (long)i)
            add_verdict(folder, root, used->items[i], ledger, error);
    free(names);
    free(records);
    string_map_free(&last_use);
}

// results.json writes null for what is not known.
static JsonField unless_null(const JsonField *object, const char *key) {
    JsonField field = field_optional(object, key);
    field.value = json_is_null(field.value) ? NULL : field.value;
    return field;
}

static void add_grade(const char *student, const JsonField *grade, Ledger *ledger) {
    JsonField points = unless_null(grade, "points"), verdict = unless_null(grade, "verdict");
    Event *event = event_new(EVENT_GRADE, NULL, reason);
    event->grade = (GradeEvent){
        .student = event_text(student),
        .item = event_text(grade->key),
        .old = text_copy(""),
        .state = {.is_known = points.value != NULL,
                  .is_overridden =
                      strcmp(field_text(field_required(grade, "status")), "overridden") == 0,
                  .points = field_number(points),
                  .most = CHAPTER_POINTS,
                  .earned = field_number(field_optional(&verdict, "earned")),
                  .days_late = (int)field_integer(field_optional(grade, "days_late")),
                  .late_percent = field_number(field_optional(grade, "late_percent")),
                  .file = field_sha256(unless_null(grade, "sha256")),
                  .override_reason = field_copy_text(unless_null(grade, "override_reason"))}};
    GradeState *state = &event->grade.state;
    state->is_submitted = state->is_overridden || *state->file.hex != '\0';
    ledger_add(ledger, event);
}

static void read_results(JsonField root, void *ledger) {
    JsonField students = field_required(&root, "students");
    for (JsonField each = field_first_item(&students); each.value != NULL; field_next(&each)) {
        JsonField chapters = field_required(&each, "chapters");
        for (JsonField grade = field_first_member(&chapters); grade.value; field_next(&grade))
            add_grade(field_text(field_required(&each, "student")), &grade, ledger);
    }
}

bool migration_finish(const Migration *migration, const char *folder, const char *root,
                      Ledger *ledger, Text *error) {
    add_verdicts(migration, folder, root, ledger, error);
    // It is only a report, so without it the history starts with the next run's grades.
    char *results = text_format("%s/results.json", folder);
    Text ignored = {0};
    field_read_file(results, read_results, ledger, &ignored);
    text_free(&ignored);
    free(results);
    return error->length == 0;
}
