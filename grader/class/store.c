#include "grader/class/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/class/draft.h"
#include "grader/class/job.h"
#include "grader/class/json.h"
#include "grader/class/syllabus.h"
#include "grader/course/course_file.h"
#include "grader/engine/grade.h"

static bool make_folders(const Store *store) {
    char *records = text_format("%s/store/records", store->folder);
    bool made = folder_make(records) && folder_make(store->files_folder);
    free(records);
    return made;
}

// A lock of this kind ends with its process, even after kill -9, and workers do not inherit it.
static bool take_lock(Store *store, Text *error) {
    char *path = text_format("%s/store/lock", store->folder);
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    free(path);
    if (store->lock < 0)
        text_add(error, "cannot write in %s: %s", store->folder, strerror(errno));
    else if (lockf(store->lock, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
        text_add(error, "another grader is working in %s. Wait for it to end.", store->folder);
    else
        return true;
    return false;
}

static bool read_ledger(Store *store, bool create, Text *error) {
    char *path = text_format("%s/store/ledger.json", store->folder);
    json_error_t problem;
    if (create && !file_exists(path))
        store->ledger = json_pack("{si sI s{} s{}}", "version", LEDGER_VERSION, "seed",
                                  (json_int_t)grade_draw_seed(), "assignments", "senders");
    else if ((store->ledger = json_load_file(path, 0, &problem)) == NULL)
        text_add(error, "%s:%d: %s. Restore it from a backup, or grade into a new folder.", path,
                 problem.line, problem.text);
    else if (field_number(store->ledger, "version") != LEDGER_VERSION)
        text_add(error, "%s was written by another version of the grader.", path);
    free(path);
    return field_number(store->ledger, "version") == LEDGER_VERSION;
}

bool store_open(Store *store, const char *folder, bool create, Text *error) {
    *store = (Store){.lock = -1};
    char *ledger = text_format("%s/store/ledger.json", folder);
    bool has_results = file_exists(ledger);
    free(ledger);
    if (!create && !has_results) {
        text_add(error, "%s holds no results. `grader class SUBMISSIONS --out %s` makes them.",
                 folder, folder);
        return false;
    }
    if (folder_make(folder) && (store->folder = realpath(folder, NULL)) != NULL)
        store->files_folder = text_format("%s/store/files", store->folder);
    if (store->folder == NULL || !make_folders(store)) {
        text_add(error, "cannot write in %s: %s", folder, strerror(errno));
        return false;
    }
    return take_lock(store, error) && read_ledger(store, create, error);
}

bool store_save(const Store *store, Text *error) {
    Draft draft;
    if (!draft_open(&draft, store->folder, "store/ledger.json", error))
        return false;
    json_dumpf(store->ledger, draft.file, JSON_STYLE);
    return draft_finish(&draft, error);
}

void store_close(Store *store) {
    if (store->lock >= 0)
        close(store->lock);
    json_decref(store->ledger);
    free(store->files_folder);
    free(store->folder);
    *store = (Store){.lock = -1};
}

char *store_file_path(const Store *store, const json_t *file) {
    return text_format("%s/%s", store->files_folder, field_text(file, "sha256"));
}

char *store_record_path(const Store *store, const char *key) {
    return text_format("%s/store/records/%s.json", store->folder, key);
}

json_t *store_record(const Store *store, const char *key) {
    char *path = store_record_path(store, key);
    json_t *record = json_load_file(path, 0, NULL);
    free(path);
    if (field_number(record, "version") == RECORD_VERSION)
        return record;
    json_decref(record);
    return NULL;
}

bool store_read_course(const Store *store, Course *course, Text *error) {
    const char *path = json_string_value(json_object_get(store->ledger, "course"));
    bool good = course_file_read(syllabus_get()->root, path, course, error);
    if (!good && !file_exists(path))
        text_add(
            error,
            ". These results were graded by it; name its new place with `grader class --course`.");
    return good;
}

uint64_t store_seed(const Store *store, const Course *course) {
    return course->has_seed ? course->seed : (uint64_t)field_number(store->ledger, "seed");
}

bool store_has_chapter(const Store *store, const char *chapter) {
    const char *name;
    json_t *assignment;
    json_object_foreach(json_object_get(store->ledger, "assignments"), name, assignment)
        if (list_has(json_object_get(assignment, "chapters"), chapter))
            return true;
    return false;
}
