#include "grader/class/intake/layout.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/utf8.h"
#include "grader/class/intake/file_match.h"
#include "grader/class/intake/unpack.h"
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
static bool read_canvas(const char *path, FileOrigin *origin) {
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
    origin->attachment = id_length(after) > 0 ? strtoll(after + 1, NULL, 10) : 0;
    origin->rest = after + 1 + (id_length(after) ? id_length(after) + 1 : 0);
    return true;
}

// Full Name_ID_assignsubmission_file/path, or ..._file_/path, or ..._file_name
static bool read_moodle(const char *path, FileOrigin *origin) {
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
static bool read_blackboard(const char *path, FileOrigin *origin) {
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

// submission_ID/path. submission_metadata.yml says who the student is.
static bool read_gradescope(const char *path, FileOrigin *origin) {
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
static bool read_plain(const ExerciseList *exercises, const char *path, FileOrigin *origin) {
    size_t length = part_length(path);
    origin->rest = path[length] == '/' ? path + length + 1 : path;
    if (path[length] == '\0')
        length = unpack_suffix_length(path) ? length - unpack_suffix_length(path)
                                            : path_owner_length(exercises, path);
    copy_name(origin->name, path, length);
    copy_name(origin->id, path, length);
    return length > 0 && *path != '.'; // Such as .github or .vscode.
}

// For every layout but the plain one, which fits almost any path.
static bool (*const system_readers[LAYOUT_KINDS])(const char *path, FileOrigin *origin) = {
    [LAYOUT_MOODLE] = read_moodle,
    [LAYOUT_BLACKBOARD] = read_blackboard,
    [LAYOUT_GRADESCOPE] = read_gradescope,
    [LAYOUT_CANVAS] = read_canvas,
};

static bool read_origin(const DownloadLayout *layout, const char *path, FileOrigin *origin) {
    return layout->kind == LAYOUT_PLAIN ? read_plain(layout->exercises, path, origin)
                                        : system_readers[layout->kind](path, origin);
}

bool layout_read(const DownloadLayout *layout, const char *path, FileOrigin *origin) {
    int deepest = layout->kind == LAYOUT_PLAIN ? layout->wrappers : MOST_WRAPPERS;
    for (int depth = 0; path != NULL && depth <= deepest; depth++, path = next_part(path)) {
        *origin = (FileOrigin){.start = path};
        if (depth < layout->wrappers || !read_origin(layout, path, origin))
            continue;
        if (layout->kind == LAYOUT_BLACKBOARD) {
            if (layout->title_length > 0 && layout->title_length < strlen(origin->id))
                copy_name(origin->name, origin->id + layout->title_length,
                          strlen(origin->id) - layout->title_length);
            strcpy(origin->id, origin->name);
        }
        return *origin->name != '\0' && *origin->id != '\0';
    }
    return false;
}

// What a first pass over all of a download's paths finds.
typedef struct {
    const ExerciseList *exercises;
    size_t files;
    size_t votes[LAYOUT_KINDS]; // How many files fit each layout.
    char *shared;      // The folders that every folder and archive lies under, each ending in '/'.
    bool goes_deeper;  // Something lies in a folder or archive below those.
    int first_chapter; // The least depth, below the top, of a chapter's folder or file.
    char *title;       // What all of Blackboard's names start with, up to an underscore.
    bool has_counter;  // One of them ends in an underscore and one or two digits.
} PathSummary;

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

static bool is_chapter_part(const ExerciseList *exercises, const char *part) {
    char name[LONGEST_NAME];
    copy_name(name, part, part_length(part));
    for (size_t i = 0; i < exercises->count; i++)
        if (!strcasecmp(name, exercises->items[i].name) ||
            !strcasecmp(name, exercises->items[i].file))
            return true;
    return strcmp(name, "chapters") == 0;
}

static void summarise_folders(PathSummary *summary, const char *path) {
    char *folder = unpack_suffix_length(path)
                       ? text_format("%s/", path)
                       : text_format("%.*s", (int)(file_name(path) - path), path);
    if (*folder != '\0')
        summary->goes_deeper |= share_start(&summary->shared, folder, '/');
    free(folder);
    for (int depth = 1; (path = next_part(path)) && depth < summary->first_chapter; depth++)
        if (is_chapter_part(summary->exercises, path))
            summary->first_chapter = depth;
}

static bool summarise_item(const UnpackItem *item, void *context) {
    PathSummary *summary = context;
    if (item->kind != ITEM_FILE)
        return true;
    summary->files++;
    FileOrigin origin;
    for (LayoutKind kind = LAYOUT_PLAIN + 1; kind < LAYOUT_KINDS; kind++)
        summary->votes[kind] += layout_read(&(DownloadLayout){.kind = kind}, item->path, &origin);
    if (read_blackboard(file_name(item->path), &origin)) {
        share_start(&summary->title, origin.id, '_');
        summary->has_counter |= strlen(origin.name) <= 2 && isdigit((unsigned char)origin.name[0]);
    }
    summarise_folders(summary, item->path);
    return true;
}

// A wrapper is a folder above the students' folders, which are at the first level where the paths
// differ. With a single student the paths differ only among chapters, if at all, so a wrapper is
// then recognised by its name.
static int count_wrappers(const PathSummary *summary, const char *source) {
    int depth = 0, named = 0;
    for (const char *part = summary->shared; part && *part; part = next_part(part), depth++) {
        size_t length = part_length(part);
        bool is_wrapper =
            strncasecmp(part, "submissions", strlen("submissions")) == 0 ||
            (strncmp(part, file_name(source), length) == 0 && file_name(source)[length] == '.');
        named += named == depth && is_wrapper && *next_part(part) != '\0';
    }
    bool only_loose_files = depth == 1 && summary->first_chapter == INT_MAX && summary->files > 1 &&
                            !summary->goes_deeper && unpack_suffix_length(source) > 0;
    return (summary->goes_deeper && depth < summary->first_chapter) || only_loose_files ? depth
                                                                                        : named;
}

// The common prefix may include part of the user names, as "Lab_student_" does before 01 and 02.
// This is assumed if what remains of a user name is one or two digits.
static size_t title_length(const PathSummary *summary) {
    if (summary->title == NULL || *summary->title == '\0')
        return 0;
    size_t length = strlen(summary->title);
    const char *before = memrchr(summary->title, '_', length - 1);
    bool is_in_names = before != NULL && islower((unsigned char)before[1]) && summary->has_counter;
    return is_in_names ? (size_t)(before + 1 - summary->title) : length;
}

bool layout_recognise(const ExerciseList *exercises, const char *source, DownloadLayout *layout,
                      Text *error) {
    PathSummary summary = {.exercises = exercises, .first_chapter = INT_MAX};
    bool whole = unpack_walk(source, summarise_item, &summary, error);
    *layout = (DownloadLayout){.kind = LAYOUT_PLAIN, .exercises = exercises};
    size_t most_votes = (summary.files - 1) / 2;
    for (LayoutKind kind = LAYOUT_PLAIN + 1; kind < LAYOUT_KINDS; kind++)
        if (summary.votes[kind] > most_votes)
            layout->kind = kind, most_votes = summary.votes[kind];
    if (layout->kind == LAYOUT_PLAIN)
        layout->wrappers = count_wrappers(&summary, source);
    layout->title_length = title_length(&summary);
    free(summary.shared);
    free(summary.title);
    return whole;
}
