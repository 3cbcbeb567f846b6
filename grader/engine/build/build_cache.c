#include "grader/engine/build/build_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/build/toolchain.h"

// FNV-1a. It has only to notice an honest change.
static uint64_t mix(uint64_t hash, const char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
    return hash;
}

static uint64_t mix_file(uint64_t hash, int root, const char *path) {
    char bytes[1 << 16];
    int file = openat(root, path, O_RDONLY | O_CLOEXEC);
    for (ssize_t count; file >= 0 && (count = read(file, bytes, sizeof bytes)) > 0;)
        hash = mix(hash, bytes, count);
    if (file >= 0)
        close(file);
    return hash;
}

static uint64_t mix_headers(uint64_t hash, int root, const char *folder) {
    // The root goes by its descriptor, because its own name might look like a pattern.
    char *pattern = text_format("/proc/self/fd/%d/%s/*.{h,cuh}", root, folder);
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        hash = mix_file(hash, root, found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
    return hash;
}

// Covers the command, every file that it names, and the headers that those might include.
static char *fingerprint(const Grading *grading, const StringList *command) {
    int root = open(grading->files->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 1; i < command->count; i++) {
        hash = mix(hash, command->items[i], strlen(command->items[i]) + 1);
        hash = mix_file(hash, root, command->items[i]);
    }
    char *chapter = text_format("chapters/%s", grading->files->name);
    const char *folders[] = {chapter, "common/demo", "common/harness", "grader/check"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        hash = mix_headers(hash, root, folders[i]);
    if (strcmp(command->items[0], "gcc") != 0)
        hash = mix_file(hash, root, "build/nvcc-path");
    free(chapter);
    close(root);
    return text_format("%016" PRIx64, hash);
}

static bool is_current(const char *path, const char *key_path, const char *key) {
    char *stored = file_read(key_path, 64, NULL);
    bool current = stored != NULL && strcmp(stored, key) == 0 && file_exists(path);
    free(stored);
    return current;
}

// Commands run at the top of the workbook and name its files from there, so it may be moved.
static const char *from_root(const Grading *grading, const char *path) {
    size_t length = strlen(grading->files->root);
    bool inside = strncmp(path, grading->files->root, length) == 0 && path[length] == '/';
    return inside ? path + length + 1 : path;
}

static bool make_file(const Grading *grading, StringList *command, const char *path, Text *error) {
    char *draft = text_format("%s.new%s", path, text_ends_with(path, ".o") ? ".o" : "");
    strings_add(command, "-o");
    strings_add(command, "%s", from_root(grading, draft));
    Process process;
    Text output = {0};
    toolchain_start(&process, grading, command, grading->files->root, true);
    bool made = toolchain_finish(&process, &output) == 0 && rename(draft, path) == 0;
    if (!made)
        text_add(error, "%s", text_chars(&output));
    text_free(&output);
    free(draft);
    return made;
}

// Frees the command.
static char *fetch(const Grading *grading, const char *name, StringList *command, Text *error) {
    char *folder = text_format("%s/build/chapters/%s", grading->files->root, grading->files->name);
    char *path = text_format("%s/%s", folder, name);
    char *key_path = text_format("%s.key", path);
    char *lock_path = text_format("%s.lock", path);
    char *key = fingerprint(grading, command);
    bool ready = is_current(path, key_path, key);
    int lock =
        ready || !folder_make(folder) ? -1 : open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock >= 0) {
        flock(lock, LOCK_EX); // Another grading may be making it.
        ready = is_current(path, key_path, key) || (make_file(grading, command, path, error) &&
                                                    file_write(key_path, key, strlen(key)));
        close(lock);
    } else if (!ready) {
        free(path);
        path = text_format("%s/%s", grading->folder, name);
        ready = file_exists(path) || make_file(grading, command, path, error);
    }
    strings_free(command);
    free(key);
    free(lock_path);
    free(key_path);
    free(folder);
    if (ready)
        return path;
    free(path);
    return NULL;
}

char *build_cache_check(const Grading *grading, Text *error) {
    StringList command = {0};
    strings_split(&command, "gcc -std=c11 -D_GNU_SOURCE -O2 -g -fPIC -shared -I.");
    strings_add(&command, "chapters/%s/check.c", grading->files->name);
    strings_add(&command, "-lm");
    return fetch(grading, "check.so", &command, error);
}

static char *fetch_object(const Grading *grading, const char *stem, const char *source, Build build,
                          Text *error) {
    StringList command = toolchain_compile(grading, build);
    strings_add(&command, "-DGRADING");
    strings_add(&command, "-Ichapters/%s", grading->files->name);
    strings_add(&command, "%s", from_root(grading, source));
    const char *variety = build == BUILD_PROBED      ? "-probed"
                          : build == BUILD_SANITIZED ? "-sanitized"
                                                     : "";
    char *name = grading->gpu.usable ? text_format("%s-sm_%d.o", stem, grading->gpu.architecture)
                                     : text_format("%s%s.o", stem, variety);
    char *path = fetch(grading, name, &command, error);
    free(name);
    return path;
}

char *build_cache_driver(const Grading *grading, Build build, Text *error) {
    return fetch_object(grading, "driver", grading->files->driver, build, error);
}

static char *baseline_object(const Grading *grading, const char *name, Build build, Text *error) {
    const ChapterFiles *files = grading->files;
    const char *source = strcmp(name, "plain") == 0 ? files->plain : files->solution;
    if (file_exists(source))
        return fetch_object(grading, name, source, build, error);
    char *shipped = text_format("%s/solutions/%s/%s.o", files->root, files->name, name);
    if (file_exists(shipped))
        return shipped;
    text_add(error, "%s is missing", source);
    free(shipped);
    return NULL;
}

char *build_cache_baseline(const Grading *grading, const char *name, Build build, Text *error) {
    char *object = baseline_object(grading, name, build, error);
    char *driver = object != NULL ? build_cache_driver(grading, build, error) : NULL;
    char *program = NULL;
    if (driver != NULL) {
        StringList command = toolchain_link(grading, build);
        StringList libraries = toolchain_libraries(grading, build);
        strings_add(&command, "%s", from_root(grading, object));
        strings_add(&command, "%s", from_root(grading, driver));
        for (size_t i = 0; i < libraries.count; i++)
            strings_add(&command, "build/lib/%s", libraries.items[i]);
        toolchain_end_link(&command, build);
        char *program_name = text_format("%s%s", name, build == BUILD_GPU ? "-gpu" : "");
        program = fetch(grading, program_name, &command, error);
        free(program_name);
        strings_free(&libraries);
    }
    free(driver);
    free(object);
    return program;
}

pid_t build_cache_prefetch(const Grading *grading, const char *name, Build build) {
    pid_t helper = grading->cores > 1 ? fork() : -1;
    if (helper != 0)
        return helper;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Text error = {0};
    free(strcmp(name, "driver") == 0 ? build_cache_driver(grading, build, &error)
                                     : build_cache_baseline(grading, name, build, &error));
    _exit(0);
}

void build_cache_await(pid_t helper) {
    if (helper > 0)
        TEMP_FAILURE_RETRY(waitpid(helper, NULL, 0));
}
