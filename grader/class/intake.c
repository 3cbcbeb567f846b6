#include "grader/class/intake.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/json.h"
#include "grader/class/parcel.h"
#include "grader/class/submitters.h"

enum { MOST_SENDERS = 20000, MOST_STRAYS_NAMED = 50, LARGEST_METADATA_BYTES = 128 << 20 };

typedef struct {
    Layout layout;
    const char *files_folder;
    json_t *senders; // A list. Each one's parcel has the same index,
    Parcel *parcels;
    json_t *indexes; // which this gives for its id.
    json_t *notes;
    size_t stray_count;
    json_t *submitters;
    Text error;
} Intake;

static size_t find_sender(Intake *intake, const Origin *origin) {
    const json_t *known = json_object_get(intake->indexes, origin->id);
    if (known != NULL)
        return json_integer_value(known);
    size_t index = json_array_size(intake->senders);
    json_object_set_new(intake->indexes, origin->id, json_integer(index));
    json_array_append_new(intake->senders,
                          json_pack("{ss so so}", "layout", intake->layout.name, "id",
                                    value_text(origin->id), "name", value_text(origin->name)));
    intake->parcels = memory_grow(intake->parcels, index, sizeof(Parcel));
    intake->parcels[index].files_folder = intake->files_folder;
    if (index >= MOST_SENDERS)
        text_add(&intake->error, "it holds more than %d students", MOST_SENDERS);
    return index;
}

static void read_metadata(Intake *intake, const Item *item) {
    size_t length;
    char *yaml = unpack_read(item, LARGEST_METADATA_BYTES, &length, &intake->error);
    if (yaml != NULL && intake->submitters == NULL)
        intake->submitters = submitters_read(yaml, length, &intake->error);
    free(yaml);
}

// Canvas and Moodle match uploaded feedback to a student by this start of its name.
static void remember_return_address(json_t *sender, const Origin *origin) {
    char *start = text_format("%.*s", (int)(origin->rest - origin->start), origin->start);
    field_set_text(sender, "return_as", start);
    free(start);
}

static bool take_item(const Item *item, void *context) {
    Intake *intake = context;
    Origin origin;
    if (!text_starts_with(item->path, "../") && layout_read(&intake->layout, item->path, &origin)) {
        size_t index = find_sender(intake, &origin);
        json_t *sender = json_array_get(intake->senders, index);
        if (!*field_text(sender, "return_as") || place_is_source(item->path) ||
            unpack_suffix_length(item->path))
            remember_return_address(sender, &origin);
        if (item->kind != ITEM_FOLDER && !origin.is_receipt && intake->error.length == 0)
            parcel_add(&intake->parcels[index], item, &origin, &intake->error);
    } else if (item->kind == ITEM_FILE &&
               !strcmp(file_name(item->path), "submission_metadata.yml")) {
        read_metadata(intake, item);
    } else if (item->kind != ITEM_FOLDER && intake->stray_count++ < MOST_STRAYS_NAMED) {
        note_add(intake->notes, "unplaced", "%.200s is no student's", item->path);
    }
    return intake->error.length == 0;
}

static json_t *copy_for_person(const json_t *folder, const json_t *person,
                               const json_t *submission) {
    json_t *sender = json_deep_copy(folder), *file;
    const char *chapter;
    json_object_foreach(json_object_get(sender, "files"), chapter, file) {
        json_object_set(file, "submitted_at", json_object_get(submission, "submitted_at"));
        field_set_text(file, "team", field_text(folder, "id"));
    }
    static const char *const keys[] = {"name", "sid", "email"}; // The last there is becomes the id.
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (*field_text(person, keys[i]) != '\0') {
            field_set_text(sender, keys[i], field_text(person, keys[i]));
            field_set_text(sender, "id", field_text(person, keys[i]));
        }
    }
    return sender;
}

// Each member of a team gets the team's files.
static json_t *name_submitters(const Intake *intake) {
    json_t *senders = json_array(), *folder, *person;
    size_t i, p;
    json_array_foreach(intake->senders, i, folder) {
        const json_t *submission = json_object_get(intake->submitters, field_text(folder, "id"));
        const json_t *people = json_object_get(submission, "people");
        json_array_foreach(people, p, person)
            json_array_append_new(senders, copy_for_person(folder, person, submission));
        if (json_array_size(people) == 0) {
            note_add(field_list(folder, "notes"), "identity",
                     "submission_metadata.yml is missing, or does not say whose this is");
            json_array_append(senders, folder);
        }
    }
    return senders;
}

static json_t *finish(Intake *intake) {
    for (size_t i = 0; i < json_array_size(intake->senders); i++)
        parcel_finish(&intake->parcels[i], json_array_get(intake->senders, i));
    if (intake->stray_count > MOST_STRAYS_NAMED)
        note_add(intake->notes, "unplaced", "%zu more files are no student's",
                 intake->stray_count - MOST_STRAYS_NAMED);
    bool has_submitters = strcmp(intake->layout.name, "gradescope") == 0;
    json_t *download =
        json_pack("{ss so so}", "layout", intake->layout.name, "senders",
                  has_submitters ? name_submitters(intake) : json_incref(intake->senders), "notes",
                  intake->notes);
    json_decref(intake->senders);
    json_decref(intake->indexes);
    json_decref(intake->submitters);
    free(intake->parcels);
    return download;
}

json_t *intake_class(const char *source, const char *files_folder, Text *error) {
    Intake intake = {.files_folder = files_folder,
                     .senders = json_array(),
                     .indexes = json_object(),
                     .notes = json_array()};
    if (layout_recognise(source, &intake.layout, &intake.error))
        unpack_walk_with_folders(source, take_item, &intake, &intake.error);
    json_t *download = finish(&intake);
    char *whole = json_dumps(download, JSON_COMPACT | JSON_SORT_KEYS);
    field_set_text(download, "digest", sha256_of_string(whole).hex);
    free(whole);
    if (intake.error.length == 0)
        return download;
    text_add(error, "cannot take in %s: %s", source, intake.error.chars);
    text_free(&intake.error);
    json_decref(download);
    return NULL;
}

static bool take_own_item(const Item *item, void *context) {
    Intake *intake = context;
    return parcel_add(intake->parcels, item, &(Origin){.rest = item->path}, &intake->error);
}

json_t *intake_one(const char *source, const char *files_folder, Text *error) {
    Intake intake = {.parcels = &(Parcel){.files_folder = files_folder}};
    unpack_walk(source, take_own_item, &intake, &intake.error);
    json_t *sender = json_object();
    parcel_finish(intake.parcels, sender);
    if (intake.error.length == 0)
        return sender;
    text_add(error, "cannot take in %s: %s", source, intake.error.chars);
    text_free(&intake.error);
    json_decref(sender);
    return NULL;
}
