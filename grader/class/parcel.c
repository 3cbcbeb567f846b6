#include "grader/class/parcel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/json.h"
#include "grader/engine/build/source_file.h"

enum {
    MOST_EXPANDED_MB = 256,
    MOST_ENTRIES = 20000,
    MOST_NESTING = 3,
    MOST_CANDIDATES = 200,
    MOST_NAMED = 20,
};

typedef struct {
    Parcel *parcel;
    const Origin *origin;
    size_t skipped; // How much of each path is not the student's own.
    int nesting;
    Text *error;
} Adding;

// Keeps the first reason that it is given.
static void give_reason(char **reason, const char *path, const char *why) {
    if (*reason == NULL)
        *reason = text_format("%.200s %s", path, why);
}

static void leave_unplaced(Parcel *parcel, const char *path) {
    if (parcel->unplaced_count++ < MOST_NAMED)
        strings_add(&parcel->unplaced, "%.200s", path);
}

// A file that cannot be used puts its own chapter in doubt, or every chapter if `exercise` is NULL.
static void hold(Parcel *parcel, const Exercise *exercise, const char *path, const char *why) {
    if (exercise == NULL) {
        give_reason(&parcel->held, path, why);
    } else {
        char *reason = text_format("%.200s %s", path, why);
        parcel->held_for = parcel->held_for != NULL ? parcel->held_for : json_object();
        field_set_text(parcel->held_for, exercise->name, reason);
        free(reason);
    }
    char *listed = text_format("%.100s (%s)", path, why);
    leave_unplaced(parcel, listed);
    free(listed);
}

static void keep(Adding *adding, Candidate candidate, const char *source, size_t length) {
    Parcel *parcel = adding->parcel;
    char *stored = text_format("%s/%s", parcel->files_folder, candidate.digest.hex);
    if (strcmp(sha256_of_file(stored).hex, candidate.digest.hex) != 0 &&
        !file_write(stored, source, length))
        text_add(adding->error, "cannot write %s: %s", stored, strerror(errno));
    free(stored);
    candidate.placing.submitted_at = adding->origin->submitted_at;
    candidate.is_late = adding->origin->is_late;
    parcel->candidates = memory_grow(parcel->candidates, parcel->candidate_count, sizeof candidate);
    parcel->candidates[parcel->candidate_count++] = candidate;
    if (parcel->candidate_count > MOST_CANDIDATES)
        give_reason(&parcel->refused, "the submission", "holds more than 200 exercise files");
}

static void add_source(Adding *adding, const Item *item, const char *path) {
    Text problem = {0};
    size_t length = 0;
    text_add(&problem, "cannot be read, or is over 1 MB: ");
    char *source = unpack_read(item, LARGEST_SOURCE_BYTES, &length, &problem);
    Placing placing = place_file(path, source ? source : "");
    if (placing.exercise == NULL && !place_is_code(path))
        leave_unplaced(adding->parcel, path);
    else if (source == NULL)
        hold(adding->parcel, placing.exercise, path, problem.chars);
    else if (strlen(source) != length)
        hold(adding->parcel, placing.exercise, path,
             "is not plain text: it may have been saved as UTF-16");
    else if (text_starts_with(source, RICH_TEXT_START))
        hold(adding->parcel, placing.exercise, path,
             "is not plain text: it was saved as rich text (RTF)");
    else if (placing.exercise == NULL)
        hold(adding->parcel, placing.exercise, path,
             "is code that fits no chapter by its name or its content");
    else
        keep(adding, (Candidate){placing, text_copy(path), sha256_of(source, length), false},
             source, length);
    free(source);
    text_free(&problem);
}

static void read_submit_list(Parcel *parcel, const Item *item) {
    Text ignored = {0};
    size_t length, i;
    char *text = unpack_read(item, 1 << 16, &length, &ignored);
    json_t *list = text ? json_loads(text, 0, NULL) : NULL, *file;
    json_array_foreach(json_object_get(list, "files"), i, file)
        strings_add(&parcel->listed_hashes, "%.64s", field_text(file, "sha256"));
    json_decref(list);
    free(text);
    text_free(&ignored);
}

static bool add_item(const Item *item, void *context);

static void add_archive(Adding *adding, const Item *item, const char *path) {
    Adding inner = *adding;
    Text problem = {0};
    text_add(&problem, "cannot be unpacked: ");
    if (++inner.nesting > MOST_NESTING)
        give_reason(&adding->parcel->refused, path, "lies inside three other archives");
    else if (!unpack_walk_inside(item, MOST_EXPANDED_MB << 20, add_item, &inner, &problem))
        hold(adding->parcel, NULL, path, problem.chars);
    text_free(&problem);
}

static void check_archived(Parcel *parcel, const Item *item, const char *path) {
    const int64_t most = MOST_EXPANDED_MB << 20;
    parcel->bytes += item->size < 0 || item->size > most ? most + 1 : item->size;
    if (item->kind == ITEM_CLIMBS)
        give_reason(&parcel->refused, path, "climbs out of its folder");
    if (item->kind == ITEM_LINK)
        give_reason(&parcel->refused, path, "is a link, not a file");
    if (parcel->bytes > most)
        give_reason(&parcel->refused, path, "takes the submission past 256 MB when unpacked");
    if (++parcel->entries > MOST_ENTRIES)
        give_reason(&parcel->refused, path, "takes the submission past 20,000 files");
}

static bool add_item(const Item *item, void *context) {
    Adding *adding = context;
    Parcel *parcel = adding->parcel;
    const char *path = item->path + adding->skipped;
    if (item->archive != NULL)
        check_archived(parcel, item, path);
    if (parcel->refused != NULL)
        return false;
    bool is_file = item->kind == ITEM_FILE;
    if (!is_file && place_is_code(path))
        hold(parcel, NULL, path, "is a link or cannot be read, and links are not followed");
    else if (is_file && unpack_suffix_length(path) > 0)
        add_archive(adding, item, path);
    else if (is_file && strcmp(file_name(path), "submission.json") == 0)
        read_submit_list(parcel, item);
    else if (place_is_workbook_file(path))
        parcel->workbook_file_count++;
    else if (is_file && place_is_source(path))
        add_source(adding, item, path);
    else
        leave_unplaced(parcel, path);
    return parcel->refused == NULL && adding->error->length == 0;
}

bool parcel_add(Parcel *parcel, const Item *item, const Origin *origin, Text *error) {
    add_item(item, &(Adding){parcel, origin, origin->rest - item->path, 0, error});
    return error->length == 0;
}

static bool beats(const Candidate *a, const Candidate *b, const char **why) {
    int order = place_compare(&a->placing, &b->placing, why);
    return order != 0 ? order > 0 : strcmp(a->path, b->path) > 0;
}

static const Candidate *choose(const Parcel *parcel, const Exercise *exercise) {
    const Candidate *best = NULL;
    const char *why;
    for (size_t i = 0; i < parcel->candidate_count; i++)
        if (parcel->candidates[i].placing.exercise == exercise &&
            (!best || beats(&parcel->candidates[i], best, &why)))
            best = &parcel->candidates[i];
    return best;
}

// A choice is "ambiguous", and so for a person to see, only where both could be the student's
// last word. The others are recorded all the same.
static void explain_choice(const Parcel *parcel, const Candidate *best, json_t *notes) {
    for (size_t i = 0; i < parcel->candidate_count; i++) {
        const Candidate *other = &parcel->candidates[i];
        const char *why;
        if (other->placing.exercise != best->placing.exercise ||
            !strcmp(other->digest.hex, best->digest.hex))
            continue;
        beats(best, other, &why);
        bool is_clear = other->placing.is_aside || other->placing.is_untouched ||
                        other->placing.submitted_at != best->placing.submitted_at;
        note_add(notes, is_clear ? "choice" : "ambiguous", "took %s and not %s: %s", best->path,
                 other->path, why);
    }
    if (best->placing.is_aside)
        note_add(notes, "ambiguous",
                 "took %s, which lies among solutions or backups: there is no other", best->path);
    else if (best->placing.sign != BY_NAME)
        note_add(notes, "choice", "took %s for %s by its %s", best->path,
                 best->placing.exercise->file,
                 best->placing.sign == BY_CONTENT  ? "content"
                 : best->placing.sign == BY_FOLDER ? "folder"
                                                   : "name");
}

static bool is_listed(const Parcel *parcel, const Candidate *candidate) {
    for (size_t i = 0; i < parcel->listed_hashes.count; i++)
        if (strcmp(parcel->listed_hashes.items[i], candidate->digest.hex) == 0)
            return true;
    return false;
}

// A file that is sent again unchanged, beside a late one, is not thereby late.
static time_t first_sent_at(const Parcel *parcel, const Candidate *best) {
    time_t first = best->placing.submitted_at;
    for (const Candidate *each = parcel->candidates;
         each < parcel->candidates + parcel->candidate_count; each++)
        if (strcmp(each->digest.hex, best->digest.hex) == 0 && each->placing.submitted_at < first)
            first = each->placing.submitted_at;
    return first;
}

static json_t *describe(const Parcel *parcel, const Candidate *best) {
    bool came_along = best->placing.is_aside ||
                      (best->placing.is_untouched &&
                       (parcel->workbook_file_count > 0 || parcel->candidate_count > 1));
    json_t *file =
        json_pack("{ss so sb sI sb s[]}", "sha256", best->digest.hex, "path",
                  value_text(best->path), "is_work", !came_along, "submitted_at",
                  (json_int_t)first_sent_at(parcel, best), "late", best->is_late, "notes");
    explain_choice(parcel, best, field_list(file, "notes"));
    if (parcel->listed_hashes.count > 0 && !came_along && !is_listed(parcel, best))
        note_add(field_list(file, "notes"), "changed",
                 "%s is not the file that `make submit` packed", best->path);
    return file;
}

static void list_unplaced(const Parcel *parcel, json_t *notes) {
    Text list = {0};
    for (size_t i = 0; i < parcel->unplaced.count; i++)
        text_add(&list, "%s%s", i ? ", " : "", parcel->unplaced.items[i]);
    if (parcel->unplaced_count > MOST_NAMED)
        text_add(&list, " and %zu more", parcel->unplaced_count - MOST_NAMED);
    if (list.length > 0)
        note_add(notes, "unplaced", "not used: %s", list.chars);
    if (parcel->workbook_file_count > 0)
        note_add(notes, "choice", "not used: %zu of the workbook's own files",
                 parcel->workbook_file_count);
    text_free(&list);
}

void parcel_finish(Parcel *parcel, json_t *sender) {
    const Syllabus *syllabus = syllabus_get();
    json_t *files = field_object(sender, "files"), *notes = field_list(sender, "notes");
    for (size_t i = 0; i < syllabus->count && parcel->refused == NULL; i++) {
        const Candidate *best = choose(parcel, &syllabus->exercises[i]);
        if (best != NULL)
            json_object_set_new(files, syllabus->exercises[i].name, describe(parcel, best));
    }
    if (parcel->refused != NULL)
        note_add(notes, "refused", "nothing was used, because %s", parcel->refused);
    else
        list_unplaced(parcel, notes);
    if (parcel->refused != NULL || parcel->held != NULL)
        field_set_text(sender, "held", parcel->refused ? parcel->refused : parcel->held);
    json_object_set_new(sender, "held_for", parcel->held_for);
    for (size_t i = 0; i < parcel->candidate_count; i++)
        free(parcel->candidates[i].path);
    free(parcel->candidates);
    free(parcel->refused);
    free(parcel->held);
    strings_free(&parcel->unplaced);
    strings_free(&parcel->listed_hashes);
}

json_t *parcel_doubt(const json_t *sender, const char *chapter) {
    json_t *own = json_object_get(json_object_get(sender, "held_for"), chapter);
    return own != NULL ? own : json_object_get(sender, "held");
}
