#include "grader/class/ledger/ledger_json.h"

#include <jansson.h>
#include <stdlib.h>

#include "grader/class/intake/identity.h"
#include "grader/class/intake/submission_json.h"
#include "grader/class/intake/worksheet.h"
#include "grader/class/support/json_field.h"

enum { LEDGER_VERSION = 1 };

#define VERSION_KEYS "sha256 path submitted_at late team unread_time record"

static json_t *worksheet_to_json(const Worksheet *worksheet) {
    if (!worksheet_exists(worksheet))
        return NULL;
    json_t *rows = json_object();
    for (size_t i = 0; i < worksheet->row_count; i++)
        json_object_set_new(rows, worksheet->rows[i].participant,
                            value_of_strings(&worksheet->rows[i].cells));
    return json_pack("{so so sI sI sI}", "headings", value_of_strings(&worksheet->headings), "rows",
                     rows, "grade_column", (json_int_t)worksheet->grade_column, "maximum_column",
                     (json_int_t)worksheet->maximum_column, "submitted_column",
                     (json_int_t)worksheet->submitted_column);
}

static void read_worksheet(JsonField object, Worksheet *worksheet) {
    if (object.value == NULL)
        return;
    worksheet->headings = field_strings(field_required(&object, "headings"));
    worksheet->grade_column = field_integer(field_required(&object, "grade_column"));
    worksheet->maximum_column = field_integer(field_required(&object, "maximum_column"));
    worksheet->submitted_column = field_integer(field_required(&object, "submitted_column"));
    JsonField rows = field_required(&object, "rows");
    for (JsonField row = field_first_member(&rows); row.value != NULL; field_next(&row))
        worksheet_add_row(worksheet, row.key, field_strings(row));
}

static json_t *assignment_to_json(const LedgerAssignment *assignment) {
    return json_pack("{so so ss so*}", "chapters", value_of_strings(&assignment->chapters), "notes",
                     value_of_notes(&assignment->notes), "download", assignment->download_hash.hex,
                     "worksheet", worksheet_to_json(&assignment->worksheet));
}

static void read_assignment(const JsonField *object, LedgerAssignment *assignment) {
    assignment->chapters = field_strings(field_required(object, "chapters"));
    assignment->notes = field_notes(field_required(object, "notes"));
    assignment->download_hash = field_sha256(field_required(object, "download"));
    read_worksheet(field_optional(object, "worksheet"), &assignment->worksheet);
    field_check_keys(object, "chapters notes download worksheet");
}

static json_t *version_to_json(const FileVersion *version) {
    json_t *object = submitted_file_to_json(&version->file);
    json_object_update_new(
        object, json_pack("{so*}", "record", value_unless_empty(version->record_key.hex)));
    return object;
}

static FileVersion read_version(const JsonField *object) {
    return (FileVersion){submitted_file_from_json(object),
                         field_sha256(field_optional(object, "record"))};
}

static json_t *work_to_json(const ChapterWork *work) {
    json_t *object = version_to_json(&work->latest);
    json_object_update_new(
        object, json_pack("{sb so sI so*}", "is_work", work->is_work, "notes",
                          value_of_notes(&work->notes), "arrival", (json_int_t)work->arrival,
                          "graded", work->has_graded ? version_to_json(&work->graded) : NULL));
    return object;
}

static void read_work(const JsonField *object, ChapterWork *work) {
    work->latest = read_version(object);
    work->is_work = field_bool(field_required(object, "is_work"));
    work->notes = field_notes(field_required(object, "notes"));
    work->arrival = field_integer(field_required(object, "arrival"));
    JsonField graded = field_optional(object, "graded");
    work->has_graded = graded.value != NULL;
    if (work->has_graded) {
        work->graded = read_version(&graded);
        field_check_keys(&graded, VERSION_KEYS);
    }
    field_check_keys(object, VERSION_KEYS " is_work notes arrival graded");
}

static json_t *submitter_to_json(const Submitter *submitter) {
    json_t *notes = json_object(), *prefixes = json_object();
    for (size_t i = 0; i < submitter->entry_count; i++) {
        const AssignmentEntry *entry = &submitter->entries[i];
        json_object_set_new(notes, entry->assignment, value_of_notes(&entry->notes));
        json_object_set_new(prefixes, entry->assignment, value_of_text(entry->feedback_prefix));
    }
    json_t *files = submitter->work_count > 0 ? json_object() : NULL;
    for (size_t i = 0; i < submitter->work_count; i++)
        json_object_set_new(files, submitter->work[i].chapter, work_to_json(&submitter->work[i]));
    json_t *object = identity_to_json(&submitter->identity);
    json_object_update_new(object, json_pack("{so so so* so}", "notes", notes, "return_as",
                                             prefixes, "files", files, "held",
                                             ungraded_to_json(&submitter->ungraded)));
    return object;
}

static void read_entries(const JsonField *object, Submitter *submitter) {
    JsonField notes = field_required(object, "notes"),
              prefixes = field_required(object, "return_as");
    for (JsonField member = field_first_member(&notes); member.value != NULL; field_next(&member)) {
        AssignmentEntry *entry = submitter_ensure_entry(submitter, member.key);
        entry->notes = field_notes(member);
        entry->feedback_prefix = field_copy_text(field_required(&prefixes, member.key));
    }
}

static void read_submitter(const JsonField *object, Ledger *ledger) {
    size_t count_before = ledger->submitter_count;
    Identity identity = identity_from_json(object);
    Submitter *submitter = ledger_ensure_submitter(ledger, &identity);
    identity_free(&identity);
    if (ledger->submitter_count == count_before) {
        field_refuse(*object, "has the layout and id of an earlier one");
        return;
    }
    read_entries(object, submitter);
    submitter->ungraded = ungraded_from_json(field_optional(object, "held"));
    JsonField files = field_optional(object, "files");
    for (JsonField member = field_first_member(&files); member.value != NULL; field_next(&member))
        read_work(&member, submitter_ensure_work(submitter, member.key));
    field_check_keys(object, "layout id name email sid has_namesake notes return_as held files");
}

void ledger_print(const Ledger *ledger, FILE *file) {
    json_t *assignments = json_object(), *submitters = json_object(), *published = json_object();
    for (size_t i = 0; i < ledger->assignment_count; i++)
        json_object_set_new(assignments, ledger->assignments[i].name,
                            assignment_to_json(&ledger->assignments[i]));
    for (size_t i = 0; i < ledger->submitter_count; i++) {
        char *key = submitter_key(&ledger->submitters[i].identity);
        json_object_set_new(submitters, key, submitter_to_json(&ledger->submitters[i]));
        free(key);
    }
    for (size_t i = 0; i < ledger->published.count; i++)
        json_object_set_new(published, ledger->published.items[i], json_true());
    json_t *course = ledger->course_path != NULL ? json_string(ledger->course_path) : NULL;
    value_print(json_pack("{si sI so* sI so so so}", "version", LEDGER_VERSION, "seed",
                          (json_int_t)ledger->seed, "course", course, "arrivals",
                          (json_int_t)ledger->download_count, "assignments", assignments, "senders",
                          submitters, "published", published),
                file);
}

static void read_ledger(JsonField root, void *result) {
    Ledger *ledger = result;
    field_check_version(&root, LEDGER_VERSION);
    ledger->seed = field_integer(field_required(&root, "seed"));
    ledger->course_path = field_copy_text(field_optional(&root, "course"));
    ledger->download_count = field_integer(field_optional(&root, "arrivals"));
    JsonField assignments = field_required(&root, "assignments");
    for (JsonField member = field_first_member(&assignments); member.value != NULL;
         field_next(&member))
        read_assignment(&member, ledger_ensure_assignment(ledger, member.key));
    JsonField submitters = field_required(&root, "senders");
    for (JsonField member = field_first_member(&submitters); member.value != NULL;
         field_next(&member))
        read_submitter(&member, ledger);
    JsonField published = field_optional(&root, "published");
    for (JsonField member = field_first_member(&published); member.value != NULL;
         field_next(&member))
        strings_add(&ledger->published, "%s", member.key);
    field_check_keys(&root, "version seed course arrivals assignments senders published");
}

bool ledger_load(const char *path, Ledger *ledger, Text *error) {
    *ledger = (Ledger){0};
    bool valid = field_read_file(path, read_ledger, ledger, error);
    if (!valid)
        text_add(error, " Restore it from a backup, or grade into a new folder.");
    return valid;
}
