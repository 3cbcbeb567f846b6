#include "grader/class/intake/submission_json.h"

#include <stdlib.h>

void manifest_read_hashes(const char *text, StringList *hashes) {
    Text ignored = {0};
    JsonField root = field_root(json_loads(text, 0, NULL), &ignored);
    JsonField files = field_required(&root, "files");
    for (JsonField file = field_first_item(&files); file.value != NULL; field_next(&file))
        strings_add(hashes, "%s", field_sha256(field_required(&file, "sha256")).hex);
    json_decref(root.value);
    text_free(&ignored);
}

json_t *submitted_file_to_json(const SubmittedFile *file) {
    return json_pack("{ss so sI sb so* so*}", "sha256", file->sha256.hex, "path",
                     value_of_text(file->path), "submitted_at", (json_int_t)file->submitted_at,
                     "late", file->is_marked_late, "team", value_of_text(file->team), "unread_time",
                     value_of_text(file->unreadable_time));
}

SubmittedFile submitted_file_from_json(const JsonField *object) {
    return (SubmittedFile){
        .sha256 = field_sha256(field_required(object, "sha256")),
        .path = field_copy_text(field_required(object, "path")),
        .submitted_at = field_integer(field_required(object, "submitted_at")),
        .is_marked_late = field_bool(field_required(object, "late")),
        .team = field_copy_text(field_optional(object, "team")),
        .unreadable_time = field_copy_text(field_optional(object, "unread_time")),
    };
}

json_t *identity_to_json(const Identity *identity) {
    return json_pack("{ss so so so* so* so*}", "layout", layout_names[identity->layout], "id",
                     value_of_text(identity->id), "name", value_of_text(identity->name), "email",
                     value_unless_empty(identity->email), "sid",
                     value_unless_empty(identity->student_id), "has_namesake",
                     identity->has_namesake ? json_true() : NULL);
}

Identity identity_from_json(const JsonField *object) {
    LayoutKind layout = field_choice(field_required(object, "layout"), layout_names, LAYOUT_KINDS);
    const char *id = field_text(field_required(object, "id"));
    Identity identity = identity_new(layout, id, field_text(field_required(object, "name")));
    identity_set(&identity.email, field_text(field_optional(object, "email")));
    identity_set(&identity.student_id, field_text(field_optional(object, "sid")));
    identity.has_namesake = field_bool(field_optional(object, "has_namesake"));
    return identity;
}

json_t *ungraded_to_json(const UngradedChapters *list) {
    json_t *object = json_object();
    for (size_t i = 0; i < list->count; i++)
        json_object_set_new(object, list->items[i].chapter, value_of_text(list->items[i].reason));
    return object;
}

UngradedChapters ungraded_from_json(JsonField object) {
    UngradedChapters list = {0};
    for (JsonField member = field_first_member(&object); member.value != NULL; field_next(&member))
        ungraded_set(&list, member.key, field_text(member));
    return list;
}

json_t *documents_to_json(const DocumentList *list) {
    json_t *array = list->count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_pack("{ss ss}", "path", list->items[i].path, "sha256",
                                               list->items[i].sha256.hex));
    return array;
}

DocumentList documents_from_json(JsonField array) {
    DocumentList list = {0};
    for (JsonField item = field_first_item(&array); item.value != NULL; field_next(&item))
        documents_add(&list, field_text(field_required(&item, "path")),
                      field_sha256(field_required(&item, "sha256")));
    return list;
}

static json_t *submission_to_json(const Submission *submission) {
    json_t *files = json_object(), *object = identity_to_json(&submission->identity);
    for (size_t i = 0; i < submission->file_count; i++) {
        const ChosenFile *chosen = &submission->files[i];
        json_t *file = submitted_file_to_json(&chosen->file);
        json_object_update_new(file, json_pack("{sb so}", "is_work", chosen->is_work, "notes",
                                               value_of_notes(&chosen->notes)));
        json_object_set_new(files, chosen->exercise->name, file);
    }
    json_t *ungraded =
        submission->ungraded.count > 0 ? ungraded_to_json(&submission->ungraded) : NULL;
    json_object_update_new(object, json_pack("{so so so* so* so*}", "files", files, "notes",
                                             value_of_notes(&submission->notes), "return_as",
                                             value_of_text(submission->feedback_prefix), "held",
                                             value_of_text(submission->ungraded_reason), "held_for",
                                             ungraded));
    return object;
}

Sha256 download_hash(const Download *download) {
    json_t *submissions = json_array();
    for (size_t i = 0; i < download->count; i++)
        json_array_append_new(submissions, submission_to_json(&download->submissions[i]));
    json_t *object = json_pack("{ss so so}", "layout", layout_names[download->layout], "senders",
                               submissions, "notes", value_of_notes(&download->notes));
    char *text = json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS);
    Sha256 hash = sha256_of_string(text);
    free(text);
    json_decref(object);
    return hash;
}
