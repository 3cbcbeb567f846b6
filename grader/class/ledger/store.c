#include "grader/class/ledger/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/class/ledger/ledger_json.h"
#include "grader/class/ledger/record_json.h"
#include "grader/class/support/atomic_file.h"
#include "grader/course/course_file.h"
#include "grader/engine/grade.h"

static bool make_folders(const ResultsStore *store) {
    char *records = text_format("%s/store/records", store->folder);
    bool made = folder_make(records) && folder_make(store->files_folder);
    free(records);
    return made;
}

// A lockf() lock is released when its process ends, even by kill -9, and workers do not inherit it.
static bool take_lock(ResultsStore *store, Text *error) {
    char *path = text_format("%s/store/lock", store->folder);
    store->lock = fopen(path, "we");
    free(path);
    if (store->lock == NULL)
        text_add(error, "cannot write in %s: %s", store->folder, strerror(errno));
    else if (lockf(fileno(store->lock), F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES))
        text_add(error, "another grader is working in %s. Wait for it to end.", store->folder);
    else
        return true;
    return false;
}

static bool has_ledger(const char *folder) {
    char *path = text_format("%s/store/ledger.json", folder);
    bool exists = file_exists(path);
    free(path);
    return exists;
}

static bool open_ledger(ResultsStore *store, Text *error) {
    if (!has_ledger(store->folder)) {
        store->ledger.seed = grade_draw_seed();
        return true;
    }
    char *path = text_format("%s/store/ledger.json", store->folder);
    bool valid = ledger_load(path, &store->ledger, error);
    free(path);
    return valid;
}

bool store_open(ResultsStore *store, const ExerciseList *exercises, const char *folder, bool create,
                Text *error) {
    *store = (ResultsStore){.exercises = exercises};
    if (!create && !has_ledger(folder)) {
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
    return take_lock(store, error) && open_ledger(store, error);
}

bool store_save(const ResultsStore *store, Text *error) {
    AtomicFile file;
    if (!atomic_file_open(&file, store->folder, "store/ledger.json", error))
        return false;
    ledger_print(&store->ledger, file.stream);
    return atomic_file_commit(&file, error);
}

void store_close(ResultsStore *store) {
    if (store->lock != NULL)
        fclose(store->lock);
    ledger_free(&store->ledger);
    exercises_free(&store->with_private);
    free(store->files_folder);
    free(store->folder);
    *store = (ResultsStore){0};
}

char *store_file_path(const ResultsStore *store, const SubmittedFile *file) {
    return text_format("%s/%s", store->files_folder, file->sha256.hex);
}

char *store_record_path(const ResultsStore *store, const char *key) {
    return text_format("%s/store/records/%s.json", store->folder, key);
}

bool store_load_record(const ResultsStore *store, const Sha256 *key, VerdictRecord *record,
                       Text *error) {
    char *path = store_record_path(store, key->hex);
    bool loaded = record_load(path, record, error);
    free(path);
    return loaded;
}

void store_add_private_chapters(ResultsStore *store, const Course *course) {
    if (course->private_folder == NULL || store->exercises == &store->with_private)
        return;
    store->with_private = exercises_load_with(store->exercises->root, course->private_folder);
    store->exercises = &store->with_private;
}

bool store_read_course(ResultsStore *store, Course *course, Text *error) {
    const char *path = store->ledger.course_path;
    bool valid = course_file_read(store->exercises->root, path, course, error);
    if (!valid && !file_exists(path))
        text_add(
            error,
            ". These results were graded by it; name its new place with `grader class --course`.");
    store_add_private_chapters(store, course);
    return valid;
}

uint64_t store_seed(const ResultsStore *store, const Course *course) {
    return course->has_seed ? course->seed : store->ledger.seed;
}
