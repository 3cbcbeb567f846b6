#include "grader/class/course.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/clean.h"
#include "grader/class/date.h"
#include "grader/class/syllabus.h"
#include "grader/engine/grade.h"

enum { LARGEST_COURSE_BYTES = 1 << 20, LONGEST_LINE = 1000 };

const char *const course_criterion_names[COURSE_CRITERIA] = {"output", "safety", "technique",
                                                             "speed"};

typedef struct {
    Course *course;
    const char *path;
    const char *next; // The text that inih has yet to be given.
    int line;
    char section[LONGEST_LINE]; // What follows the section's first word.
    StringList seen;
    char *problem;
} Reading;

static bool refuse(Reading *reading, const char *format, ...) PRINTF_LIKE(2);
static bool refuse(Reading *reading, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    reading->problem = text_format_list(format, arguments);
    va_end(arguments);
    return false;
}

// Letter case does not count, nor whether words are joined by a space, a hyphen or an underscore.
static bool is(const char *key, const char *wanted) {
    for (; *key != '\0' && *wanted != '\0'; key++, wanted++)
        if ((strchr("_-", *key) ? ' ' : tolower((unsigned char)*key)) != *wanted)
            return false;
    return *key == *wanted;
}

static bool set_text(char **field, const char *value) {
    free(*field);
    *field = text_copy(value);
    return true;
}

// A path in the course file starts from the file's own folder.
static bool set_path(Reading *reading, char **field, const char *value) {
    int folder = *value == '/' ? 0 : (int)(file_name(reading->path) - reading->path);
    *field = text_format("%.*s%s", folder, reading->path, value);
    return true;
}

static bool set_number(Reading *reading, double *field, const char *value, double most) {
    char *bare = text_format("%.*s", (int)strcspn(value, "%"), value);
    bool good = number_read(bare, field) && *field <= most;
    free(bare);
    return good || refuse(reading, "\"%s\" is not a number from 0 to %g.", value, most);
}

static bool set_date(Reading *reading, time_t *field, const char *value) {
    return date_read(value, field) ||
           refuse(reading,
                  "\"%s\" is not a date that can be read one way only. Write it as "
                  "2026-03-01 23:59.",
                  value);
}

static bool set_seed(Reading *reading, const char *value) {
    reading->course->has_seed = true;
    return seed_read(value, &reading->course->seed) ||
           refuse(reading, "the seed must be a whole number of at most 15 digits.");
}

static bool set_time_zone(Reading *reading, const char *value) {
    char *path = text_format("/usr/share/zoneinfo/%s", value);
    bool known = file_exists(path) || strcmp(value, "UTC") == 0;
    free(path);
    setenv("TZ", value, 1);
    tzset();
    return known || refuse(reading,
                           "this machine knows no time zone \"%s\". Name one such as "
                           "Europe/Paris, or give each date an offset: 23:59 +0100.",
                           value);
}

static bool set_encoding(Reading *reading, const char *value) {
    iconv_t converter = iconv_open("UTF-8", value);
    if ((intptr_t)converter == -1)
        return refuse(reading, "there is no encoding \"%s\". `iconv --list` names them.", value);
    iconv_close(converter);
    return set_text(&reading->course->encoding, value);
}

static bool set_device(Reading *reading, const char *value) {
    char *device = text_copy(value);
    for (char *c = device; *c != '\0'; c++)
        *c = tolower((unsigned char)*c);
    free(reading->course->device);
    reading->course->device = device;
    return (grade_knows_device(device) && strcmp(device, "auto") != 0) ||
           refuse(reading, "the device must be sim, gpu or a profile of the simulator, not \"%s\".",
                  value);
}

static bool read_course(Reading *reading, const char *key, const char *value) {
    if (is(key, "name"))
        return set_text(&reading->course->name, value);
    if (is(key, "roster"))
        return set_path(reading, &reading->course->roster, value);
    if (is(key, "device"))
        return set_device(reading, value);
    if (is(key, "seed"))
        return set_seed(reading, value);
    if (is(key, "encoding"))
        return set_encoding(reading, value);
    if (is(key, "timezone") || is(key, "time zone"))
        return set_time_zone(reading, value);
    return refuse(reading,
                  "[course] has no \"%s\". It has name, device, roster, seed, timezone "
                  "and encoding.",
                  key);
}

static bool read_criteria(Reading *reading, const char *key, const char *value) {
    for (int i = 0; i < COURSE_CRITERIA; i++)
        if (is(key, course_criterion_names[i]))
            return set_number(reading, &reading->course->criterion_weights[i], value, 1000);
    return refuse(reading, "the criteria are output, safety, technique and speed, not \"%s\".",
                  key);
}

static const Exercise *find_chapter(Reading *reading, const char *name) {
    const Exercise *exercise = syllabus_find(name);
    if (exercise == NULL)
        refuse(reading, "there is no chapter \"%s\". `make progress` lists them.", name);
    return exercise;
}

static bool read_weights(Reading *reading, const char *key, const char *value) {
    Course *course = reading->course;
    const Exercise *exercise = find_chapter(reading, key);
    if (exercise == NULL)
        return false;
    course->chapter_weights =
        memory_grow(course->chapter_weights, course->chapter_weight_count, sizeof(ChapterWeight));
    ChapterWeight *weight = &course->chapter_weights[course->chapter_weight_count++];
    weight->chapter = text_copy(exercise->name);
    return set_number(reading, &weight->weight, value, 1000);
}

static bool read_late(Reading *reading, const char *key, const char *value) {
    if (is(key, "percent a day") || is(key, "percent per day"))
        return set_number(reading, &reading->course->late_percent_a_day, value, 100);
    if (is(key, "most"))
        return set_number(reading, &reading->course->late_percent_most, value, 100);
    if (is(key, "grace"))
        return strcmp(value, "0") == 0 ||
               date_read_length(value, &reading->course->grace_seconds) ||
               refuse(reading, "\"%s\" is not a length of time, such as 15 minutes.", value);
    return refuse(reading, "[late] has no \"%s\". It has percent a day, most and grace.", key);
}

// `word` is a chapter, or a range of them such as 1-4.
static bool add_chapters(Reading *reading, Assignment *assignment, char *word) {
    char *dash = strchr(word, '-');
    bool is_range = dash != NULL && strspn(word, "0123456789-") == strlen(word);
    if (is_range)
        *dash = '\0';
    const Exercise *first = find_chapter(reading, word);
    const Exercise *last = first && is_range ? find_chapter(reading, dash + 1) : first;
    if (last == NULL)
        return false;
    if (last < first)
        return refuse(reading, "the range %s-%s runs backwards.", word, dash + 1);
    for (; first <= last; first++) {
        const Assignment *other = course_assignment_of(reading->course, first->name);
        if (other != NULL)
            return refuse(reading, "%s is already in assignment %s.", first->name, other->name);
        strings_add(&assignment->chapters, "%s", first->name);
    }
    return true;
}

static bool read_assignment(Reading *reading, const char *key, const char *value) {
    Course *course = reading->course;
    if (*reading->section == '\0')
        return refuse(reading, "an assignment needs a name, as in [assignment lab-1].");
    Assignment *assignment = (Assignment *)course_find_assignment(course, reading->section);
    if (assignment == NULL) {
        course->assignments =
            memory_grow(course->assignments, course->assignment_count, sizeof *assignment);
        assignment = &course->assignments[course->assignment_count++];
        assignment->name = text_copy(reading->section);
    }
    if (is(key, "deadline") || is(key, "due"))
        return set_date(reading, &assignment->deadline, value);
    if (is(key, "moodle worksheet"))
        return set_path(reading, &assignment->moodle_worksheet, value);
    if (is(key, "canvas column"))
        return set_text(&assignment->canvas_column, value);
    if (!is(key, "chapters"))
        return refuse(reading,
                      "an assignment has no \"%s\". It has chapters, deadline, canvas "
                      "column and moodle worksheet.",
                      key);
    char *list = text_copy(value), *rest = NULL;
    for (char *word = strtok_r(list, ",; \t", &rest);
         word && add_chapters(reading, assignment, word);)
        word = strtok_r(NULL, ",; \t", &rest);
    free(list);
    return reading->problem == NULL;
}

static bool read_extensions(Reading *reading, const char *key, const char *value) {
    Course *course = reading->course;
    course->extensions =
        memory_grow(course->extensions, course->extension_count, sizeof(Extension));
    Extension *extension = &course->extensions[course->extension_count++];
    extension->student = text_copy(key);
    extension->assignment = *reading->section ? text_copy(reading->section) : NULL;
    if (date_read_length(value, &extension->seconds))
        return true;
    return set_date(reading, &extension->until, value) &&
           (extension->assignment != NULL ||
            refuse(reading,
                   "a new deadline is for one assignment: put it under [extensions NAME]."));
}

static const struct {
    const char *name;
    bool (*read)(Reading *reading, const char *key, const char *value);
} sections[] = {{"course", read_course},         {"criteria", read_criteria},
                {"weights", read_weights},       {"late", read_late},
                {"assignment", read_assignment}, {"extensions", read_extensions}};

static bool is_repeat(Reading *reading, const char *section, const char *key) {
    strings_add(&reading->seen, "%s]%s", section, key);
    for (size_t i = 0; i + 1 < reading->seen.count; i++)
        if (strcasecmp(reading->seen.items[i], reading->seen.items[reading->seen.count - 1]) == 0)
            return true;
    return false;
}

static void copy_bare(char *to, const char *from) {
    from += strspn(from, " \t:\"'");
    int length = strlen(from);
    while (length > 0 && strchr(" \t\"'", from[length - 1]))
        length--;
    snprintf(to, LONGEST_LINE, "%.*s", length, from);
}

static int on_setting(void *context, const char *section, const char *key, const char *quoted) {
    Reading *reading = context;
    char value[LONGEST_LINE];
    copy_bare(value, quoted);
    section += strspn(section, " \t");
    size_t length = strcspn(section, " \t:");
    copy_bare(reading->section, section + length);
    if (is_repeat(reading, section, key))
        return refuse(reading, "\"%s\" is set twice in [%s].", key, section);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (length == strlen(sections[i].name) &&
            strncasecmp(section, sections[i].name, length) == 0)
            return sections[i].read(reading, key, value);
    return refuse(reading,
                  "\"%s\" stands under [%s]. The sections are [course], [criteria], "
                  "[weights], [late], [assignment NAME] and [extensions].",
                  key, section);
}

// Feeds inih a line at a time, so that we know which line it is on.
static char *next_line(char *line, int room, void *context) {
    Reading *reading = context;
    if (*reading->next == '\0' || reading->problem != NULL)
        return NULL;
    reading->line++;
    size_t length = strcspn(reading->next, "\r\n");
    snprintf(line, room, "%.*s\n", (int)length, reading->next);
    reading->next += length;
    reading->next += text_starts_with(reading->next, "\r\n") ? 2 : *reading->next != '\0';
    if (length + 3 > (size_t)room)
        refuse(reading, "the line is longer than %d bytes.", room - 3);
    return reading->problem ? NULL : line;
}

// The time zone is wanted before any date is read, wherever it stands in the file.
static int on_time_zone(void *context, const char *section, const char *key, const char *value) {
    return !(is(key, "timezone") || is(key, "time zone")) ||
           on_setting(context, section, key, value);
}

static bool parse(const char *path, const char *text, ini_handler handler, Course *course,
                  Text *error) {
    Reading reading = {.course = course, .path = path, .next = text};
    ini_allow_multiline = false; // An indented line is a setting like any other.
    ini_inline_comment_prefixes = ";#";
    ini_max_line = LONGEST_LINE;
    int bad_line = ini_parse_stream(next_line, &reading, handler, &reading);
    if (reading.problem != NULL)
        text_add(error, "%s:%d: %s", path, reading.line, reading.problem);
    else if (bad_line != 0)
        text_add(error, "%s:%d: expected [section] or name = value.", path, bad_line);
    bool good = reading.problem == NULL && bad_line == 0;
    strings_free(&reading.seen);
    free(reading.problem);
    return good;
}

static bool is_consistent(const char *path, const Course *course, Text *error) {
    size_t before = error->length;
    for (size_t i = 0; i < course->assignment_count; i++)
        if (course->assignments[i].chapters.count == 0)
            text_add(error, "%s: assignment %s has no chapters. ", path,
                     course->assignments[i].name);
    for (size_t i = 0; i < course->extension_count; i++) {
        const char *name = course->extensions[i].assignment;
        if (name != NULL && course_find_assignment(course, name) == NULL)
            text_add(error, "%s: [extensions %s] names no assignment. ", path, name);
    }
    if (course->criterion_weights[0] == 0)
        text_add(error,
                 "%s: the weight of output cannot be zero, since some chapters have no "
                 "other criterion.",
                 path);
    return error->length == before;
}

bool course_read(const char *path, Course *course, Text *error) {
    *course = (Course){.name = text_copy("Threads to Warps"),
                       .device = text_copy("sim"),
                       .encoding = text_copy("UTF-8"),
                       .criterion_weights = {1, 1, 1, 1},
                       .late_percent_most = 100};
    if (path == NULL)
        return true;
    size_t length;
    char *text = file_read(path, LARGEST_COURSE_BYTES, &length);
    bool good = text != NULL && clean_valid_length(text, length) == length;
    if (!good)
        text_add(error, "cannot read %s: %s", path,
                 text ? "it is not UTF-8 text. Save it as UTF-8." : strerror(errno));
    good = good && parse(path, text, on_time_zone, course, error) &&
           parse(path, text, on_setting, course, error) && is_consistent(path, course, error);
    free(text);
    return good;
}

void course_free(Course *course) {
    for (size_t i = 0; i < course->assignment_count; i++) {
        free(course->assignments[i].name);
        free(course->assignments[i].moodle_worksheet);
        free(course->assignments[i].canvas_column);
        strings_free(&course->assignments[i].chapters);
    }
    for (size_t i = 0; i < course->chapter_weight_count; i++)
        free(course->chapter_weights[i].chapter);
    for (size_t i = 0; i < course->extension_count; i++) {
        free(course->extensions[i].student);
        free(course->extensions[i].assignment);
    }
    void *owned[] = {course->name,      course->device,      course->roster,
                     course->encoding,  course->assignments, course->chapter_weights,
                     course->extensions};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *course = (Course){0};
}

double course_chapter_weight(const Course *course, const char *chapter) {
    for (size_t i = 0; i < course->chapter_weight_count; i++)
        if (strcmp(course->chapter_weights[i].chapter, chapter) == 0)
            return course->chapter_weights[i].weight;
    return 1;
}

const Assignment *course_assignment_of(const Course *course, const char *chapter) {
    for (size_t i = 0; i < course->assignment_count; i++)
        for (size_t c = 0; c < course->assignments[i].chapters.count; c++)
            if (strcmp(course->assignments[i].chapters.items[c], chapter) == 0)
                return &course->assignments[i];
    return NULL;
}

const Assignment *course_find_assignment(const Course *course, const char *name) {
    for (size_t i = 0; i < course->assignment_count; i++)
        if (strcasecmp(course->assignments[i].name, name) == 0)
            return &course->assignments[i];
    return NULL;
}
