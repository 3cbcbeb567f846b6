#include "grader/class/support/json_field.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/support/escape.h"

JsonField field_root(json_t *document, Text *problem) {
    return (JsonField){.value = document, .problem = problem};
}

bool field_read_file(const char *path, void (*read)(JsonField root, void *result), void *result,
                     Text *error) {
    json_error_t syntax;
    json_t *document = json_load_file(path, 0, &syntax);
    if (document == NULL) {
        text_add(error, "%s:%d: %s.", path, syntax.line, syntax.text);
        return false;
    }
    Text problem = {0};
    read(field_root(document, &problem), result);
    json_decref(document);
    bool valid = problem.length == 0;
    if (!valid)
        text_add(error, "%s: %s.", path, problem.chars);
    text_free(&problem);
    return valid;
}

static void add_path(Text *text, const JsonField *field) {
    if (field->parent == NULL)
        return;
    add_path(text, field->parent);
    if (field->key != NULL)
        text_add(text, "%s%s", field->parent->parent != NULL ? "." : "", field->key);
    else
        text_add(text, "[%zu]", field->index);
}

void field_refuse(JsonField field, const char *why) {
    if (field.problem->length > 0)
        return;
    text_add(field.problem, field.parent != NULL ? "the field \"" : "its content");
    add_path(field.problem, &field);
    text_add(field.problem, "%s %s", field.parent != NULL ? "\"" : "", why);
}

// Returns `is_right_type`, having recorded a problem if it is false and should not be.
static bool check(JsonField field, bool is_right_type, const char *why_wrong) {
    if (!is_right_type && (field.value != NULL || !field.is_optional))
        field_refuse(field, field.value != NULL ? why_wrong : "is missing");
    return is_right_type;
}

JsonField field_required(const JsonField *object, const char *key) {
    check(*object, json_is_object(object->value), "must be an object");
    return (JsonField){.value = json_object_get(object->value, key),
                       .parent = object,
                       .key = key,
                       .problem = object->problem};
}

JsonField field_optional(const JsonField *object, const char *key) {
    JsonField field = field_required(object, key);
    field.is_optional = true;
    return field;
}

JsonField field_first_item(const JsonField *list) {
    check(*list, json_is_array(list->value), "must be a list");
    return (JsonField){
        .value = json_array_get(list->value, 0), .parent = list, .problem = list->problem};
}

static JsonField member_at(const JsonField *object, void *iterator) {
    return (JsonField){.value = json_object_iter_value(iterator),
                       .parent = object,
                       .key = json_object_iter_key(iterator),
                       .problem = object->problem};
}

JsonField field_first_member(const JsonField *object) {
    check(*object, json_is_object(object->value), "must be an object");
    return member_at(object, json_object_iter(object->value));
}

void field_next(JsonField *field) {
    json_t *container = field->parent->value;
    if (field->key == NULL)
        field->value = json_array_get(container, ++field->index);
    else
        *field = member_at(field->parent,
                           json_object_iter_next(container, json_object_key_to_iter(field->key)));
}

const char *field_text(JsonField field) {
    return check(field, json_is_string(field.value), "must be text")
               ? json_string_value(field.value)
               : "";
}

char *field_copy_text(JsonField field) {
    return field.value == NULL && field.is_optional ? NULL : text_copy(field_text(field));
}

double field_number(JsonField field) {
    check(field, json_is_number(field.value), "must be a number");
    return json_number_value(field.value);
}

int64_t field_integer(JsonField field) {
    check(field, json_is_integer(field.value), "must be a whole number");
    return json_integer_value(field.value);
}

bool field_bool(JsonField field) {
    check(field, json_is_boolean(field.value), "must be true or false");
    return json_is_true(field.value);
}

Sha256 field_sha256(JsonField field) {
    const char *text = field_text(field);
    Sha256 hash = {0};
    if (check(field,
              strlen(text) == SHA256_DIGITS && strspn(text, "0123456789abcdef") == SHA256_DIGITS,
              "must be a SHA-256 hash"))
        memcpy(hash.hex, text, SHA256_DIGITS);
    return hash;
}

int field_choice(JsonField field, const char *const *names, int count) {
    const char *text = field_text(field);
    for (int i = 0; i < count; i++)
        if (strcmp(text, names[i]) == 0)
            return i;
    check(field, false, "has an unknown value");
    return 0;
}

void field_check_version(const JsonField *object, int version) {
    JsonField field = field_required(object, "version");
    if (field_integer(field) != version)
        field_refuse(field, "says that another version of the grader wrote it");
}

void field_check_keys(const JsonField *object, const char *keys) {
    StringList known = {0};
    strings_split(&known, keys);
    for (JsonField member = field_first_member(object); member.value != NULL; field_next(&member))
        if (strings_find(&known, member.key) < 0)
            field_refuse(member, "is not part of this format");
    strings_free(&known);
}

StringList field_strings(JsonField field) {
    StringList strings = {0};
    for (JsonField item = field_first_item(&field); item.value != NULL; field_next(&item))
        strings_add(&strings, "%s", field_text(item));
    return strings;
}

NoteList field_notes(JsonField field) {
    NoteList notes = {0};
    for (JsonField item = field_first_item(&field); item.value != NULL; field_next(&item)) {
        NoteKind kind = field_choice(field_required(&item, "kind"), note_kind_names, NOTE_KINDS);
        notes_add(&notes, kind, "%s", field_text(field_required(&item, "text")));
    }
    return notes;
}

json_t *value_of_text(const char *string) {
    if (string == NULL)
        return NULL;
    char *escaped = escape_text(string);
    json_t *value = json_string(escaped);
    free(escaped);
    return value;
}

json_t *value_unless_empty(const char *string) {
    return string != NULL && *string != '\0' ? value_of_text(string) : NULL;
}

json_t *value_of_strings(const StringList *strings) {
    json_t *list = json_array();
    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(list, value_of_text(strings->items[i]));
    return list;
}

json_t *value_of_notes(const NoteList *notes) {
    json_t *list = json_array();
    for (size_t i = 0; i < notes->count; i++)
        json_array_append_new(list,
                              json_pack("{ss ss}", "kind", note_kind_names[notes->items[i].kind],
                                        "text", notes->items[i].text));
    return list;
}

void value_print(json_t *value, FILE *file) {
    json_dumpf(value, file, JSON_STYLE | JSON_ENCODE_ANY);
    json_decref(value);
}

bool value_save(json_t *value, const char *path) {
    char *text = json_dumps(value, JSON_STYLE);
    json_decref(value);
    errno = EILSEQ; // A value fails to be built only if a string in it is not UTF-8.
    bool saved = text != NULL && file_write(path, text, strlen(text));
    free(text);
    return saved;
}
