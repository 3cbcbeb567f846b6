#include "grader/class/layout.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/utf8.h"
#include "grader/class/clean.h"
#include "grader/class/place.h"
#include "grader/class/syllabus.h"
#include "grader/class/unpack.h"
#include "grader/course/date.h"

enum { MOST_WRAPPERS = 3 };
static const char digits[] = "0123456789";

static void copy_name(char *to, const char *from, size_t length) {
    length = strnlen(from, length < LONGEST_NAME ? length : LONGEST_NAME - 1);
    memcpy(to, from, length);
    to[utf8_valid_length(to, length)] = '\0'; // In case a character was cut in two.
}

static size_t part_length(const char *path) {
    return strcspn(path, "/");
}

static const char *next_part(const char *path) {
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

// Finds the marker in the path's first part.
static const char *find_marker(const char *path, const char *marker) {
    return memmem(path, part_length(path), marker, strlen(marker));
}

// The length of the number in "_123_", or 0. An id never starts with a zero; "student_01" may.
static size_t id_length(const char *at) {
    size_t length = at[0] == '_' && at[1] != '0' ? strspn(at + 1, digits) : 0;
    return length > 0 && at[length + 1] == '_' ? length : 0;
}

static bool is_text_entry(const char *name) {
    return strcmp(name, "text.html") == 0 || strcmp(name, "link.html") == 0;
}

// The student's name and the file's may both hold numbers. The two ids are taken to be the longest
// neighbours in the first run of numbers that has long ones.
static const char *find_canvas_ids(const char *path) {
    const char *late = find_marker(path, "_LATE_"), *best = NULL;
    if (late != NULL && id_length(late + 5) > 0)
        return late + 5;
    size_t best_length = 0;
    for (const char *at = path + 1; at < path + part_length(path); at++) {
        size_t first = id_length(at);
        if (*at == '_' && first == 0 && best_length >= 3)
            break;
        size_t second = first == 0                      ? 0
                        : is_text_entry(at + first + 2) ? first
                                                        : id_length(at + first + 1);
        size_t shorter = first < second ? first : second;
        if (shorter > best_length)
            best = at, best_length = shorter;
    }
    return best;
}

// name[_LATE]_USERID_ATTACHMENTID_file, or [LATE_]anon_ID_ATTACHMENTID_file
static bool read_canvas(const char *path, Origin *origin) {
    const char *start = text_starts_with(path, "LATE_anon_") ? path + 5 : path;
    bool is_anonymous = text_starts_with(start, "anon_");
    const char *id = is_anonymous ? start + 4 : find_canvas_ids(path);
    const char *after = id ? id + 1 + strcspn(id + 1, "_/") : "";
    if (*after != '_' || (id_length(after) == 0 && !is_text_entry(after + 1)))
        return false;
    bool late_in_middle = id - path > 5 && text_starts_with(id - 5, "_LATE");
    origin->is_late = start != path || late_in_middle;
    copy_name(origin->name, start, (is_anonymous ? after : id - (late_in_middle ? 5 : 0)) - start);
    copy_name(origin->id, id + 1, after - id - 1);
    origin->rest = after + 1 + (id_length(after) ? id_length(after) + 1 : 0);
    return true;
}

// Full Name_ID_assignsubmission_file/path, or ..._file_/path, or ..._file_name
static bool read_moodle(const char *path, Origin *origin) {
    const char *marker = find_marker(path, "_assignsubmission_"), *id = marker;
    while (id != NULL && id > path && isdigit((unsigned char)id[-1]))
        id--;
    if (id == marker || id - path < 2 || id[-1] != '_')
        return false;
    copy_name(origin->name, path, id - 1 - path);
    copy_name(origin->id, id, marker - id);
    const char *plugin = marker + strlen("_assignsubmission_");
    origin->rest = plugin + strcspn(plugin, "_/");
    origin->rest += strspn(origin->rest, "_/");
    return true;
}

// Assignment_USER_attempt_YYYY-MM-DD-HH-MM-SS_file, and a receipt that ends in SS.txt
static bool read_blackboard(const char *path, Origin *origin) {
    enum { STAMP = 19 };
    const char *marker = find_marker(path, "_attempt_");
    const char *stamp = marker ? marker + strlen("_attempt_") : "";
    char date[STAMP + 1];
    snprintf(date, sizeof date, "%s", stamp);
    if (strlen(stamp) <= STAMP || !date_read(date, &origin->submitted_at))
        return false;
    // Title and user name may both hold underscores. layout_read() knows where the title ends.
    copy_name(origin->id, path, marker - path);
    const char *user = strrchr(origin->id, '_');
    user = user ? user + 1 : origin->id;
    copy_name(origin->name, user, strlen(user));
    origin->is_receipt = strcmp(stamp + STAMP, ".txt") == 0;
    origin->rest = stamp + STAMP + 1;
    return true;
}

// submission_ID/path. Who that is stands in submission_metadata.yml.
static bool read_gradescope(const char *path, Origin *origin) {
    const char *id = text_starts_with(path, "submission_") ? path + strlen("submission_") : "";
    size_t length = strspn(id, digits);
    if (length == 0 || id[length] != '/')
        return false;
    copy_name(origin->name, path, part_length(path));
    copy_name(origin->id, path, part_length(path));
    origin->rest = id + length + 1;
    return true;
}

// NAME/path, NAME.zip, NAME.c or NAME_reduction.c
static bool read_plain(const char *path, Origin *origin) {
    size_t length = part_length(path);
    origin->rest = path[length] == '/' ? path + length + 1 : path;
    if (path[length] == '\0')
        length = unpack_suffix_length(path) ? length - unpack_suffix_length(path)
                                            : place_owner_length(path);
    copy_name(origin->name, path, length);
    copy_name(origin->id, path, length);
    return length > 0 && *path != '.'; // Such as .github or .vscode.
}

static const Layout systems[] = {
    {"moodle", read_moodle, 0, 0},
    {"blackboard", read_blackboard, 0, 0},
    {"gradescope", read_gradescope, 0, 0},
    {"canvas", read_canvas, 0, 0},
};

bool layout_read(const Layout *layout, const char *path, Origin *origin) {
    int deepest = layout->read == read_plain ? layout->wrappers : MOST_WRAPPERS;
    for (int depth = 0; path != NULL && depth <= deepest; depth++, path = next_part(path)) {
        *origin = (Origin){.start = path};
        if (depth < layout->wrappers || !layout->read(path, origin))
            continue;
        if (layout->read == read_blackboard) {
            if (layout->title_length > 0 && layout->title_length < strlen(origin->id))
                copy_name(origin->name, origin->id + layout->title_length,
                          strlen(origin->id) - layout->title_length);
            strcpy(origin->id, origin->name);
        }
        return *origin->name != '\0' && *origin->id != '\0';
    }
    return false;
}

typedef struct {
    size_t files;
    size_t votes[COUNT_OF(systems)];
    char *shared;      // The folders that every folder and archive lies under, each ending in '/'.
    bool goes_deeper;  // Something lies in a folder or archive below those.
    int first_chapter; // The least depth, below the top, of a chapter's folder or file.
    char *title;       // What all of Blackboard's names start with, up to an underscore.
    bool has_counter;  // One of them ends in an underscore and one or two digits.
} Survey;

// Shortens `shared` to the whole parts that `other` starts with too. True if the two differ.
static bool share_start(char **shared, const char *other, char separator) {
    if (*shared == NULL)
        *shared = text_copy(other);
    bool differ = strcmp(*shared, other) != 0;
    size_t kept = 0;
    for (size_t i = 0; (*shared)[i] != '\0' && (*shared)[i] == other[i]; i++)
        kept = other[i] == separator ? i + 1 : kept;
    (*shared)[kept] = '\0';
    return differ;
}

static bool is_chapter_part(const char *part) {
    char name[LONGEST_NAME];
    copy_name(name, part, part_length(part));
    const Syllabus *syllabus = syllabus_get();
    for (size_t i = 0; i < syllabus->count; i++)
        if (!strcasecmp(name, syllabus->exercises[i].name) ||
            !strcasecmp(name, syllabus->exercises[i].file))
            return true;
    return strcmp(name, "chapters") == 0;
}

static void survey_folders(Survey *survey, const char *path) {
    char *folder = unpack_suffix_length(path)
                       ? text_format("%s/", path)
                       : text_format("%.*s", (int)(file_name(path) - path), path);
    if (*folder != '\0')
        survey->goes_deeper |= share_start(&survey->shared, folder, '/');
    free(folder);
    for (int depth = 1; (path = next_part(path)) && depth < survey->first_chapter; depth++)
        if (is_chapter_part(path))
            survey->first_chapter = depth;
}

static bool survey_item(const Item *item, void *context) {
    Survey *survey = context;
    if (item->kind != ITEM_FILE)
        return true;
    survey->files++;
    Origin origin;
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        survey->votes[i] += layout_read(&systems[i], item->path, &origin);
    if (read_blackboard(file_name(item->path), &origin)) {
        share_start(&survey->title, origin.id, '_');
        survey->has_counter |= strlen(origin.name) <= 2 && isdigit((unsigned char)origin.name[0]);
    }
    survey_folders(survey, item->path);
    return true;
}

// Students' folders are where the paths first part ways. With a single student they never do, or
// only among that student's chapters, and a wrapper is then known by its name alone.
static int count_wrappers(const Survey *survey, const char *source) {
    int depth = 0, named = 0;
    for (const char *part = survey->shared; part && *part; part = next_part(part), depth++) {
        size_t length = part_length(part);
        bool is_wrapper =
            strncasecmp(part, "submissions", strlen("submissions")) == 0 ||
            (strncmp(part, file_name(source), length) == 0 && file_name(source)[length] == '.');
        named += named == depth && is_wrapper && *next_part(part) != '\0';
    }
    bool only_loose_files = depth == 1 && survey->first_chapter == INT_MAX && survey->files > 1 &&
                            !survey->goes_deeper && unpack_suffix_length(source) > 0;
    return (survey->goes_deeper && depth < survey->first_chapter) || only_loose_files ? depth
                                                                                      : named;
}

// What all names share may run on into the user names, as in "Lab_student_" before 01 and 02. A
// user name of one or two digits is the sign of that.
static size_t title_length(const Survey *survey) {
    if (survey->title == NULL || *survey->title == '\0')
        return 0;
    size_t length = strlen(survey->title);
    const char *before = memrchr(survey->title, '_', length - 1);
    bool is_in_names = before != NULL && islower((unsigned char)before[1]) && survey->has_counter;
    return is_in_names ? (size_t)(before + 1 - survey->title) : length;
}

bool layout_recognise(const char *source, Layout *layout, Text *error) {
    Survey survey = {.first_chapter = INT_MAX};
    bool whole = unpack_walk(source, survey_item, &survey, error);
    *layout = (Layout){"plain", read_plain, count_wrappers(&survey, source), 0};
    size_t most_votes = (survey.files - 1) / 2;
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (survey.votes[i] > most_votes)
            *layout = systems[i], most_votes = survey.votes[i];
    layout->title_length = title_length(&survey);
    free(survey.shared);
    free(survey.title);
    return whole;
}
