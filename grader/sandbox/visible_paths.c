#include "grader/sandbox/visible_paths.h"

#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"

static const char *const system_paths[] = {
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/etc/nvcc.profile",
    "/sys/devices/system",
    "/bin",
    "/lib",
    "/lib64",
};

// What a compiler keeps beside its bin folder. The pattern is conda's system root.
static const char *const prefix_parts[] = {"bin",     "lib",  "lib64",   "libexec",
                                           "include", "nvvm", "targets", "*-linux-gnu"};

// The last two are where containers and WSL put the driver's libraries.
static const char *const gpu_paths[] = {"/sys", "/usr/local/nvidia", "/usr/lib/wsl"};

static bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (length == 1 || path[length] == '/' || path[length] == '\0');
}

static void add_path(StringList *visible, const char *path) {
    for (size_t i = 0; i < visible->count; i++)
        if (is_within(path, visible->items[i]))
            return;
    if (path[0] == '/' && file_exists(path))
        strings_add(visible, "%s", path);
}

static void add_matches(StringList *visible, const char *pattern) {
    glob_t found;
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_path(visible, found.gl_pathv[i]);
    globfree(&found);
}

static StringList split_at_colons(const char *list) {
    StringList paths = {0};
    while (list != NULL && *(list += strspn(list, ":")) != '\0') {
        int length = strcspn(list, ":");
        strings_add(&paths, "%.*s", length, list);
        list += length;
    }
    return paths;
}

static void add_list(StringList *visible, const char *list) {
    StringList paths = split_at_colons(list);
    for (size_t i = 0; i < paths.count; i++)
        add_path(visible, paths.items[i]);
    strings_free(&paths);
}

static void add_prefix(StringList *visible, const char *prefix) {
    for (size_t i = 0; i < COUNT_OF(prefix_parts); i++) {
        char *pattern = text_format("%s/%s", strcmp(prefix, "/") ? prefix : "", prefix_parts[i]);
        add_matches(visible, pattern);
        free(pattern);
    }
}

// A compiler may be a symbolic link, and may look for its files beside either path.
static void add_compiler(StringList *visible, const char *program) {
    if (program == NULL)
        return;
    char *paths[] = {text_copy(program), realpath(program, NULL)};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (paths[i] != NULL) {
            char *folder = dirname(paths[i]);
            add_path(visible, folder);
            if (strcmp(file_name(folder), "bin") == 0)
                add_prefix(visible, dirname(folder));
        }
        free(paths[i]);
    }
}

static bool is_script(const char *program) {
    char *text = file_read(program, 1 << 20, NULL);
    bool script = text != NULL && text_starts_with(text, "#!");
    free(text);
    return script;
}

// The path of the nvcc that a wrapper script runs, as --dryrun reports it, or NULL.
static char *nvcc_behind(const char *script) {
    static const char label[] = "#$ _HERE_=";
    StringList command = {0};
    Text output = {0};
    strings_add(&command, "%s", script);
    strings_split(&command, "--dryrun -c none.cu");
    command_run(&command, &output);
    const char *row = strstr(text_chars(&output), label);
    const char *folder = row != NULL ? row + strlen(label) : NULL;
    char *nvcc = folder ? text_format("%.*s/nvcc", (int)strcspn(folder, "\n"), folder) : NULL;
    text_free(&output);
    strings_free(&command);
    return nvcc;
}

// Sites often put a script on PATH that starts the real nvcc. The folders near the script stay
// hidden: they are not part of the toolkit, and the workbook may be installed in them.
static void add_nvcc(StringList *visible, const char *nvcc) {
    char *real = nvcc != NULL && is_script(nvcc) ? nvcc_behind(nvcc) : NULL;
    add_compiler(visible, real != NULL ? real : nvcc);
    if (real != NULL)
        add_path(visible, nvcc);
    free(real);
}

char *find_program_on_path(const char *name) {
    StringList folders = split_at_colons(getenv("PATH"));
    char *found = NULL;
    for (size_t i = 0; i < folders.count && found == NULL; i++) {
        found = text_format("%s/%s", folders.items[i], name);
        if (found[0] != '/' || access(found, X_OK) != 0) {
            free(found);
            found = NULL;
        }
    }
    strings_free(&folders);
    return found;
}

StringList visible_paths_of_system(const char *nvcc, const char *extra) {
    StringList visible = {0};
    add_prefix(&visible, "/usr");
    for (size_t i = 0; i < COUNT_OF(system_paths); i++)
        add_path(&visible, system_paths[i]);
    const char *const tools[] = {"gcc", "g++", "ld"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        char *program = find_program_on_path(tools[i]);
        add_compiler(&visible, program);
        free(program);
    }
    add_nvcc(&visible, nvcc);
    add_list(&visible, getenv("LD_LIBRARY_PATH")); // A cluster's modules work through this.
    add_list(&visible, extra);
    return visible;
}

void visible_paths_add_gpu(StringList *readable, StringList *devices) {
    for (size_t i = 0; i < COUNT_OF(gpu_paths); i++)
        add_path(readable, gpu_paths[i]);
    add_matches(devices, "/dev/nvidia*");
    add_matches(devices, "/dev/dxg");
}

const char *visible_paths_containing(const StringList *visible, const char *path) {
    char *real_path = realpath(path, NULL);
    const char *holder = NULL;
    for (size_t i = 0; real_path != NULL && holder == NULL && i < visible->count; i++) {
        char *entry = realpath(visible->items[i], NULL);
        if (entry != NULL && is_within(real_path, entry))
            holder = visible->items[i];
        free(entry);
    }
    free(real_path);
    return holder;
}

char *visible_paths_link_target(const StringList *visible, const char *path) {
    char *target = realpath(path, NULL);
    bool target_is_visible = false, holds_another = false;
    for (size_t i = 0; target != NULL && i < visible->count; i++) {
        const char *other = visible->items[i];
        target_is_visible |= is_within(target, other);
        holds_another |= strcmp(other, path) != 0 && is_within(other, path);
    }
    if (target_is_visible && !holds_another && strcmp(target, path) != 0)
        return target;
    free(target);
    return NULL;
}
