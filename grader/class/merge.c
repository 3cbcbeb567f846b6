#include "grader/class/merge.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/json.h"
#include "grader/class/parcel.h"
#include "grader/class/roster.h"
#include "grader/class/syllabus.h"

static bool has_work(const json_t *sender, const char *chapter) {
    return field_is_true(json_object_get(json_object_get(sender, "files"), chapter), "is_work");
}

static size_t count_senders(const json_t *download, char *const *chapters, size_t chapter_count) {
    size_t count = 0, i;
    json_t *sender;
    json_array_foreach(json_object_get(download, "senders"), i, sender) {
        bool any = false;
        for (size_t c = 0; c < chapter_count; c++)
            any |= has_work(sender, chapters[c]);
        count += any;
    }
    return count;
}

static bool is_graded(const Store *store, const char *assignment) {
    return json_object_get(json_object_get(store->ledger, "assignments"), assignment) != NULL;
}

// A whole workbook sent for the second assignment holds the first one's files too, and an eager
// student's holds the third's. So an assignment counts only if most senders have work for it, and
// a new one is preferred to those already graded. Where that leaves a doubt, we ask.
static void guess_assignments(const Store *store, const Course *course, const json_t *download,
                              StringList *names) {
    size_t *counts = memory_new(course->assignment_count, sizeof *counts), most = 0, present = 0;
    for (size_t i = 0; i < course->assignment_count; i++) {
        const StringList *chapters = &course->assignments[i].chapters;
        counts[i] = count_senders(download, chapters->items, chapters->count);
        most = counts[i] > most ? counts[i] : most;
    }
    for (size_t i = 0; i < course->assignment_count; i++)
        present += 2 * counts[i] > most;
    for (size_t i = 0; i < course->assignment_count; i++) {
        const char *name = course->assignments[i].name;
        if (course->assignment_count == 1 ||
            (2 * counts[i] > most && (present == 1 || !is_graded(store, name))))
            strings_add(names, "%s", name);
    }
    free(counts);
}

// Running the same command again must mean what it meant the first time.
static void recall_assignments(const Store *store, const Course *course, const json_t *download,
                               StringList *names) {
    const char *name;
    json_t *assignment;
    json_object_foreach(json_object_get(store->ledger, "assignments"), name, assignment)
        if (!strcmp(field_text(assignment, "download"), field_text(download, "digest")) &&
            course_find_assignment(course, name))
            strings_add(names, "%s", name);
}

bool merge_choose(const Store *store, const Course *course, const json_t *download,
                  const char *wanted, StringList *names, Text *error) {
    if (course->assignment_count == 0) {
        strings_add(names, "%s", wanted ? wanted : UNNAMED_ASSIGNMENT);
    } else if (wanted == NULL) {
        recall_assignments(store, course, download, names);
        if (names->count == 0)
            guess_assignments(store, course, download, names);
    } else if (course_find_assignment(course, wanted) != NULL) {
        strings_add(names, "%s", course_find_assignment(course, wanted)->name);
    }
    if (names->count > 0)
        return true;
    text_add(error, "%s Give --assignment one of:",
             wanted ? "the course file has no such assignment."
                    : "cannot tell which assignment this download is.");
    for (size_t i = 0; i < course->assignment_count; i++)
        text_add(error, "%s %s", i ? "," : "", course->assignments[i].name);
    return false;
}

// The course file's, or else those that it had and those now sent which no other assignment has.
static json_t *chapters_of(const Store *store, const Course *course, const json_t *download,
                           const char *name) {
    const json_t *before = json_object_get(
        json_object_get(json_object_get(store->ledger, "assignments"), name), "chapters");
    const Syllabus *syllabus = syllabus_get();
    json_t *chapters = json_array();
    for (size_t i = 0; i < syllabus->count; i++) {
        char *chapter = syllabus->exercises[i].name;
        const Assignment *owner = course_assignment_of(course, chapter);
        if (course->assignment_count > 0
                ? owner != NULL && strcmp(owner->name, name) == 0
                : list_has(before, chapter) || (!store_has_chapter(store, chapter) &&
                                                count_senders(download, &chapter, 1) > 0))
            json_array_append_new(chapters, json_string(chapter));
    }
    return chapters;
}

// A course file may have moved chapters here since the last download.
static void take_chapters(Store *store, const char *name, json_t *chapters) {
    json_t *assignments = field_object(store->ledger, "assignments"), *other;
    const char *other_name;
    void *next;
    json_object_foreach_safe(assignments, next, other_name, other) {
        json_t *theirs = field_list(other, "chapters");
        for (size_t i = json_array_size(theirs); i-- > 0;)
            if (list_has(chapters, json_string_value(json_array_get(theirs, i))))
                json_array_remove(theirs, i);
        if (json_array_size(theirs) == 0 && strcmp(other_name, name) != 0)
            json_object_del(assignments, other_name);
    }
    json_object_set_new(field_object(assignments, name), "chapters", chapters);
}

static void merge_file(json_t *files, const char *chapter, const json_t *sent, double arrival) {
    json_t *old = json_object_get(files, chapter);
    bool is_same = strcmp(field_text(old, "sha256"), field_text(sent, "sha256")) == 0;
    double was = field_number(old, "submitted_at"), now = field_number(sent, "submitted_at");
    if ((!is_same && now > 0 && now < was) ||
        (field_is_true(old, "is_work") && !field_is_true(sent, "is_work")))
        return;
    json_t *file = json_deep_copy(sent);
    json_object_set_new(file, "arrival", json_integer((json_int_t)arrival));
    json_object_set(file, "graded", json_object_get(old, "graded"));
    if (is_same && now == 0)
        json_object_set(file, "submitted_at", json_object_get(old, "submitted_at"));
    json_object_set_new(files, chapter, file);
}

static json_t *enter_sender(Store *store, const json_t *sent) {
    char *key = text_format("%s %s", field_text(sent, "layout"), field_text(sent, "id"));
    json_t *sender = field_object(field_object(store->ledger, "senders"), key);
    free(key);
    static const char *const copied[] = {"layout", "id", "name", "email", "sid", "has_namesake"};
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_object_set(sender, copied[i], json_object_get(sent, copied[i]));
    return sender;
}

// Where no course file fixes an assignment's chapters, a download speaks only for those that
// someone in it worked on. The caller frees the list.
static json_t *chapters_in_question(const Course *course, const json_t *download,
                                    json_t *chapters) {
    json_t *some = json_array(), *chapter;
    size_t i;
    json_array_foreach(chapters, i, chapter)
        if (count_senders(download, &(char *){(char *)json_string_value(chapter)}, 1) > 0)
            json_array_append(some, chapter);
    if (course->assignment_count == 0 && json_array_size(some) > 0)
        return some;
    json_decref(some);
    return json_incref(chapters);
}

static void merge_sender(Store *store, const json_t *sent, const char *name,
                         const json_t *chapters) {
    json_t *sender = enter_sender(store, sent), *chapter;
    json_object_set_new(field_object(sender, "notes"), name,
                        json_deep_copy(json_object_get(sent, "notes")));
    json_object_set(field_object(sender, "return_as"), name, json_object_get(sent, "return_as"));
    size_t i;
    json_array_foreach(chapters, i, chapter) {
        const char *key = json_string_value(chapter);
        const json_t *file = json_object_get(json_object_get(sent, "files"), key);
        if (file != NULL)
            merge_file(field_object(sender, "files"), key, file,
                       field_number(store->ledger, "arrivals"));
        json_object_del(field_object(sender, "held"), key);
        json_object_set(field_object(sender, "held"), key, file ? NULL : parcel_doubt(sent, key));
    }
}

static void note_other_chapters(Store *store, const json_t *sent, const char *name) {
    json_t *sender = enter_sender(store, sent), *file;
    const char *chapter;
    json_object_foreach(json_object_get(sent, "files"), chapter, file) {
        const json_t *kept = json_object_get(json_object_get(sender, "files"), chapter);
        if (field_is_true(file, "is_work") &&
            strcmp(field_text(kept, "sha256"), field_text(file, "sha256")) != 0)
            note_add(field_list(field_object(sender, "notes"), name), "unplaced",
                     "not used: %s (another file for %s stands, or it is not part of %s)",
                     field_text(file, "path"), chapter, name);
    }
}

// Two senders of one name in one download are two students, and must never be merged by name.
static void mark_namesakes(const json_t *download) {
    json_t *seen = json_object(), *sender;
    size_t i;
    json_array_foreach(json_object_get(download, "senders"), i, sender) {
        char *name = roster_loose_name(field_text(sender, "name"));
        json_t *other = json_object_get(seen, name);
        if (other != NULL && strcmp(field_text(other, "id"), field_text(sender, "id")) != 0) {
            json_object_set_new(other, "has_namesake", json_true());
            json_object_set_new(sender, "has_namesake", json_true());
        }
        json_object_set(seen, name, sender);
        free(name);
    }
    json_decref(seen);
}

size_t merge_download(Store *store, const Course *course, const json_t *download,
                      const StringList *names) {
    size_t chapter_count = 0;
    mark_namesakes(download);
    json_object_set_new(store->ledger, "arrivals",
                        json_integer((json_int_t)field_number(store->ledger, "arrivals") + 1));
    const json_t *senders = json_object_get(download, "senders");
    for (size_t n = 0; n < names->count; n++) {
        json_t *chapters = chapters_of(store, course, download, names->items[n]);
        chapter_count += json_array_size(chapters);
        take_chapters(store, names->items[n], chapters);
        json_t *assignment =
            field_object(field_object(store->ledger, "assignments"), names->items[n]);
        json_object_set(assignment, "notes", json_object_get(download, "notes"));
        json_object_set(assignment, "download", json_object_get(download, "digest"));
        json_t *in_question = chapters_in_question(course, download, chapters);
        for (size_t i = 0; i < json_array_size(senders); i++)
            merge_sender(store, json_array_get(senders, i), names->items[n], in_question);
        json_decref(in_question);
    }
    for (size_t i = 0; i < json_array_size(senders); i++)
        note_other_chapters(store, json_array_get(senders, i), names->items[0]);
    return chapter_count;
}
