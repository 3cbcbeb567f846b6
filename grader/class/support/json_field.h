// Checked reading of JSON, and helpers for writing it. Only the modules named *_json use this:
// each converts one stored format to and from structs, and the rest of the program sees no JSON.
//
// A reader does not stop at a missing or mistyped field. It gets an empty value, and the first
// such problem is recorded with the field's path. The caller checks for it once, at the end.
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "common/base/sha256.h"
#include "common/base/string_list.h"
#include "grader/class/support/notes.h"

typedef struct JsonField {
    json_t *value; // NULL if it is absent.
    const struct JsonField *parent;
    const char *key; // NULL for an item of a list, which has `index` instead.
    size_t index;
    bool is_optional;
    Text *problem;
} JsonField;

// The whole document. `problem` must be empty.
JsonField field_root(json_t *document, Text *problem);
// Parses the file and passes its root to `read`. On failure `error` names the file, and the line or
// the field.
bool field_read_file(const char *path, void (*read)(JsonField root, void *result), void *result,
                     Text *error);

// A member of an object. The result points to `object`, and must not outlive it.
JsonField field_required(const JsonField *object, const char *key);
JsonField field_optional(const JsonField *object, const char *key);

// for (JsonField item = field_first_item(&list); item.value != NULL; field_next(&item))
JsonField field_first_item(const JsonField *list);
JsonField field_first_member(const JsonField *object);
void field_next(JsonField *field);

// Records a problem, such as "must be a list", unless there is an earlier one.
void field_refuse(JsonField field, const char *why);

// An optional field that is absent gives "", 0, false or an empty list.
const char *field_text(JsonField field);
double field_number(JsonField field);
int64_t field_integer(JsonField field);
bool field_bool(JsonField field);
Sha256 field_sha256(JsonField field);
StringList field_strings(JsonField field);
NoteList field_notes(JsonField field);
// The index of the field's text in `names`.
int field_choice(JsonField field, const char *const *names, int count);
// A copy for the caller to free. NULL if an optional field is absent.
char *field_copy_text(JsonField field);
// Refuses any member that is not among the space-separated `keys`. Otherwise a misspelt optional
// field would be ignored, and lost when the file is written again.
void field_check_keys(const JsonField *object, const char *keys);
// Checks the "version" member of an object.
void field_check_version(const JsonField *object, int version);

// A string of any bytes, escaped as by escape_text, because Jansson refuses invalid UTF-8.
// NULL gives NULL, which the formats "o*" and "o?" of json_pack leave out or write as null.
json_t *value_of_text(const char *string);
// The same, but "" also gives NULL.
json_t *value_unless_empty(const char *string);
json_t *value_of_strings(const StringList *strings);
json_t *value_of_notes(const NoteList *notes);

enum { JSON_STYLE = JSON_INDENT(1) | JSON_REAL_PRECISION(12) };

// Both free the value. A failure of value_print shows in ferror().
void value_print(json_t *value, FILE *file);
// Replaces the file in one step. On failure the cause is in errno.
bool value_save(json_t *value, const char *path);
