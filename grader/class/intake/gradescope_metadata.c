// The file holds every test's output for every attempt, so it is read as a stream of events and
// only what is wanted is kept.
#include "grader/class/intake/gradescope_metadata.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "common/base/memory.h"
#include "grader/class/intake/identity.h"
#include "grader/course/date.h"

enum { DEEPEST = 64 };

typedef struct {
    bool is_map;
    bool has_key;
    char key[64];
} YamlLevel;

typedef struct {
    YamlLevel levels[DEEPEST + 1];
    int depth;
    GradescopeMetadata *metadata;
} MetadataReader;

static bool is_under(const MetadataReader *reader, int depth, const char *key) {
    return reader->depth == depth && strcmp(reader->levels[2].key, key) == 0;
}

static GradescopeFolder *current_folder(MetadataReader *reader) {
    GradescopeMetadata *metadata = reader->metadata;
    const char *name = reader->levels[1].key;
    if (!string_map_has(&metadata->index_by_name, name)) {
        metadata->folders =
            memory_grow(metadata->folders, metadata->count, sizeof(GradescopeFolder));
        string_map_set(&metadata->index_by_name, name, (long)metadata->count++);
    }
    return &metadata->folders[string_map_get(&metadata->index_by_name, name)];
}

static void add_member(GradescopeFolder *folder) {
    folder->members = memory_grow(folder->members, folder->member_count, sizeof *folder->members);
    folder->member_count++;
}

static void describe_last_member(GradescopeFolder *folder, const char *key, const char *value) {
    if (folder->member_count == 0)
        return;
    GradescopeMember *member = &folder->members[folder->member_count - 1];
    if (strcmp(key, "name") == 0)
        identity_set(&member->name, value);
    else if (strcmp(key, "sid") == 0)
        identity_set(&member->student_id, value);
    else if (strcmp(key, "email") == 0)
        identity_set(&member->email, value);
}

static void on_scalar(MetadataReader *reader, const char *value) {
    YamlLevel *level = &reader->levels[reader->depth];
    level->has_key = level->is_map && !level->has_key;
    time_t when;
    if (level->has_key) {
        snprintf(level->key, sizeof level->key, "%s", value + (*value == ':'));
    } else if (is_under(reader, 2, "created_at") && date_read(value, &when)) {
        current_folder(reader)->submitted_at = when;
    } else if (is_under(reader, 4, "submitters")) {
        describe_last_member(current_folder(reader), level->key, value);
    }
}

static void on_event(MetadataReader *reader, const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT) {
        on_scalar(reader, (const char *)event->data.scalar.value);
    } else if (event->type == YAML_ALIAS_EVENT) {
        on_scalar(reader, "");
    } else if (event->type == YAML_MAPPING_START_EVENT ||
               event->type == YAML_SEQUENCE_START_EVENT) {
        reader->levels[++reader->depth] =
            (YamlLevel){.is_map = event->type == YAML_MAPPING_START_EVENT};
        if (is_under(reader, 4, "submitters"))
            add_member(current_folder(reader));
    } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
        reader->levels[--reader->depth].has_key = false;
    }
}

bool gradescope_metadata_read(const char *yaml, size_t length, GradescopeMetadata *metadata,
                              Text *error) {
    MetadataReader reader = {.metadata = metadata};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml, length);
    bool ended = false;
    for (yaml_event_t event;
         !ended && reader.depth < DEEPEST && yaml_parser_parse(&parser, &event);) {
        ended = event.type == YAML_STREAM_END_EVENT;
        on_event(&reader, &event);
        yaml_event_delete(&event);
    }
    if (!ended)
        text_add(error, "submission_metadata.yml:%zu: %s", parser.mark.line + 1,
                 parser.problem ? parser.problem : "it is nested more than 64 deep");

    yaml_parser_delete(&parser);
    return ended;
}

const GradescopeFolder *gradescope_metadata_find(const GradescopeMetadata *metadata,
                                                 const char *name) {
    long index = string_map_get(&metadata->index_by_name, name);
    return index != STRING_MAP_ABSENT ? &metadata->folders[index] : NULL;
}

void gradescope_metadata_free(GradescopeMetadata *metadata) {
    for (size_t i = 0; i < metadata->count; i++) {
        GradescopeFolder *folder = &metadata->folders[i];
        for (size_t m = 0; m < folder->member_count; m++) {
            free(folder->members[m].name);
            free(folder->members[m].student_id);
            free(folder->members[m].email);
        }
        free(folder->members);
    }
    free(metadata->folders);
    string_map_free(&metadata->index_by_name);
}
