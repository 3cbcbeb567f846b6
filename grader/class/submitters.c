// The file holds every test's output for every attempt, so it is read as a stream of events and
// only what is wanted is kept.
#include "grader/class/submitters.h"

#include <stdio.h>
#include <string.h>
#include <yaml.h>

#include "grader/class/json.h"
#include "grader/course/date.h"

enum { DEEPEST = 64 };

typedef struct {
    bool is_map;
    bool has_key;
    char key[64];
} Level;

typedef struct {
    Level levels[DEEPEST + 1];
    int depth;
    json_t *submissions;
} Reading;

static bool is_under(const Reading *reading, int depth, const char *key) {
    return reading->depth == depth && strcmp(reading->levels[2].key, key) == 0;
}

static json_t *submission(Reading *reading) {
    return field_object(reading->submissions, reading->levels[1].key);
}

static void on_scalar(Reading *reading, const char *value) {
    Level *level = &reading->levels[reading->depth];
    level->has_key = level->is_map && !level->has_key;
    time_t when;
    if (level->has_key) {
        snprintf(level->key, sizeof level->key, "%s", value + (*value == ':'));
    } else if (is_under(reading, 2, "created_at") && date_read(value, &when)) {
        json_object_set_new(submission(reading), "submitted_at", json_integer(when));
    } else if (is_under(reading, 4, "submitters")) {
        json_t *people = field_list(submission(reading), "people");
        field_set_text(json_array_get(people, json_array_size(people) - 1), level->key, value);
    }
}

static void on_event(Reading *reading, const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT) {
        on_scalar(reading, (const char *)event->data.scalar.value);
    } else if (event->type == YAML_ALIAS_EVENT) {
        on_scalar(reading, "");
    } else if (event->type == YAML_MAPPING_START_EVENT ||
               event->type == YAML_SEQUENCE_START_EVENT) {
        reading->levels[++reading->depth] =
            (Level){.is_map = event->type == YAML_MAPPING_START_EVENT};
        if (is_under(reading, 4, "submitters"))
            json_array_append_new(field_list(submission(reading), "people"), json_object());
    } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
        reading->levels[--reading->depth].has_key = false;
    }
}

json_t *submitters_read(const char *yaml, size_t length, Text *error) {
    Reading reading = {.submissions = json_object()};
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml, length);
    bool ended = false;
    for (yaml_event_t event;
         !ended && reading.depth < DEEPEST && yaml_parser_parse(&parser, &event);) {
        ended = event.type == YAML_STREAM_END_EVENT;
        on_event(&reading, &event);
        yaml_event_delete(&event);
    }
    if (!ended) {
        text_add(error, "submission_metadata.yml:%zu: %s", parser.mark.line + 1,
                 parser.problem ? parser.problem : "it is nested more than 64 deep");
        json_decref(reading.submissions);
    }
    yaml_parser_delete(&parser);
    return ended ? reading.submissions : NULL;
}
