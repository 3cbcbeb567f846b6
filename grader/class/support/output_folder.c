#include "grader/class/support/output_folder.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"

enum { HASH_DIGITS = 16, LARGEST_JOURNAL_BYTES = 1 << 28 };

static const char journal_name[] = "store/published";

static bool fail(const OutputFolder *output, const char *verb, const char *path) {
    text_add(output->error, "cannot %s %s: %s", verb, path, strerror(errno));
    return false;
}

static mode_t file_mode(const OutputFolder *output) {
    return output->is_shared ? 0640 : 0600;
}

static mode_t folder_mode(const OutputFolder *output) {
    return output->is_shared ? 0750 : 0700;
}

// The journal's line for the file at `path`, or NULL if it is not an ordinary file that can be
// read.
static char *line_for(const char *path, const char *name) {
    struct stat status;
    FILE *file = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (file == NULL)
        return NULL;
    uint64_t hash = HASH_START;
    char block[16384];
    while (!feof(file) && !ferror(file))
        hash = hash_bytes(hash, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return text_format("%016" PRIx64 " %s", hash, name);
}

static void read_journal(OutputFolder *output, const char *path) {
    char *text = file_read(path, LARGEST_JOURNAL_BYTES, NULL), *rest = text;
    for (const char *line; (line = strsep(&rest, "\n")) != NULL;) {
        if (strlen(line) <= HASH_DIGITS + 1 || strstr(line, "../") != NULL)
            continue;
        strings_add(&output->earlier_lines, "%s", line);
        string_map_set(&output->is_earlier_line, line, 0);
    }
    free(text);
}

// The folder itself may be someone's own, so it only ever gains permissions.
static void set_permissions(const OutputFolder *output) {
    char *store = text_format("%s/store", output->folder);
    chmod(store, S_IRWXU);
    free(store);
    struct stat status;
    if (output->is_shared && stat(output->folder, &status) == 0)
        chmod(output->folder, (status.st_mode & ALLPERMS) | S_IRGRP | S_IXGRP);
}

bool output_folder_open(OutputFolder *output, const char *folder, bool is_shared, Text *error) {
    *output = (OutputFolder){.folder = folder, .is_shared = is_shared, .error = error};
    set_permissions(output);
    char *path = text_format("%s/%s", folder, journal_name);
    read_journal(output, path);
    output->journal = fopen(path, "ae");
    bool opened = output->journal != NULL || fail(output, "write", path);
    free(path);
    return opened;
}

static bool make_private_parent(const char *path) {
    char *copy = text_copy(path), *parent = dirname(copy);
    bool made = folder_make(parent);
    chmod(parent, S_IRWXU);
    free(copy);
    return made;
}

static bool make_backup_folder(OutputFolder *output) {
    char now[32];
    strftime(now, sizeof now, "%Y-%m-%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    output->backup_folder = text_format("%s/backups/%s-XXXXXX", output->folder, now);
    return make_private_parent(output->backup_folder) && mkdtemp(output->backup_folder) != NULL;
}

static bool move_to_backups(OutputFolder *output, const char *path, const char *name) {
    if (output->backup_folder == NULL && !make_backup_folder(output))
        return fail(output, "make a backup of", path);
    char *backup = text_format("%s/%s", output->backup_folder, name);
    bool moved = make_private_parent(backup) && rename(path, backup) == 0;
    free(backup);
    strings_add(&output->backed_up, "%s", name);
    return moved || fail(output, "make a backup of", path);
}

// Moves the file to the backups, unless the grader wrote it or its line is `new_line`.
static bool protect(OutputFolder *output, const char *path, const char *name,
                    const char *new_line) {
    if (lstat(path, &(struct stat){0}) != 0)
        return true;
    char *line = line_for(path, name);
    bool is_ours = line != NULL &&
                   (string_map_has(&output->is_earlier_line, line) || strcmp(line, new_line) == 0);
    free(line);
    return is_ours || move_to_backups(output, path, name);
}

// If this fails, opening the file reports it.
static void make_subfolders(const OutputFolder *output, const char *name) {
    for (const char *slash = strchr(name, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        char *path = text_format("%s/%.*s", output->folder, (int)(slash - name), name);
        mkdir(path, folder_mode(output));
        chmod(path, folder_mode(output));
        free(path);
    }
}

bool output_folder_start_file(OutputFolder *output, const char *name, AtomicFile *file) {
    make_subfolders(output, name);
    if (!atomic_file_open_with_mode(file, output->folder, name, file_mode(output), output->error))
        return false;
    file->skips_sync = strchr(name, '/') != NULL; // There may be thousands of these.
    return true;
}

static bool add_line(OutputFolder *output, const char *line) {
    text_add(&output->lines, "%s\n", line);
    string_map_set(&output->is_written, line + HASH_DIGITS + 1, 0);
    // The first newline ends any line that a kill cut short.
    return (fprintf(output->journal, "\n%s\n", line) > 0 && fflush(output->journal) == 0) ||
           fail(output, "write in", output->folder);
}

bool output_folder_commit(OutputFolder *output, const char *name, AtomicFile *file) {
    char *line = fflush(file->stream) == 0 ? line_for(file->partial_path, name) : NULL;
    bool is_safe = (line != NULL || fail(output, "write", file->path)) &&
                   protect(output, file->path, name, line) && add_line(output, line);
    free(line);
    if (is_safe)
        return atomic_file_commit(file, output->error);
    atomic_file_discard(file);
    return false;
}

bool output_folder_write(OutputFolder *output, const char *name, const char *text) {
    AtomicFile file;
    if (!output_folder_start_file(output, name, &file))
        return false;
    fputs(text, file.stream);
    return output_folder_commit(output, name, &file);
}

static bool remove_outdated(OutputFolder *output, const char *name) {
    char *path = text_format("%s/%s", output->folder, name);
    bool is_safe = protect(output, path, name, "");
    if (is_safe)
        unlink(path);
    if (strchr(name, '/') != NULL)
        rmdir(dirname(path)); // Only if it is empty now.
    free(path);
    return is_safe;
}

bool output_folder_finish(OutputFolder *output) {
    for (size_t i = 0; i < output->earlier_lines.count; i++) {
        const char *name = output->earlier_lines.items[i] + HASH_DIGITS + 1;
        if (!string_map_has(&output->is_written, name) && !remove_outdated(output, name))
            return false;
    }
    AtomicFile file;
    if (!atomic_file_open(&file, output->folder, journal_name, output->error))
        return false;
    fputs(text_chars(&output->lines), file.stream);
    return atomic_file_commit(&file, output->error);
}

void output_folder_free(OutputFolder *output) {
    if (output->journal != NULL)
        fclose(output->journal);
    strings_free(&output->earlier_lines);
    string_map_free(&output->is_earlier_line);
    text_free(&output->lines);
    string_map_free(&output->is_written);
    free(output->backup_folder);
    strings_free(&output->backed_up);
}
