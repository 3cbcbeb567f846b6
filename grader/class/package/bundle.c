#include "grader/class/package/bundle.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/support/atomic_file.h"
#include "grader/class/support/zip_file.h"

enum { LARGEST_FILE_BYTES = 64 << 20 };

static const char file_kinds[] =
    "@(*.@(c|h|S|cu|cuh|inc|def|mk|sh|md|py|css|js|html|svg|png|gp|csv|txt|json|ipynb)|"
    "Makefile|LICENSE|Dockerfile|.skeleton|.git[ai]*|.clang*)";

static void fail(Bundle *bundle, const char *verb, const char *path) {
    if (bundle->error.length == 0)
        text_add(&bundle->error, "cannot %s %s: %s", verb, path, strerror(errno));
}

static void add_bytes(Bundle *bundle, const char *path, const char *bytes, size_t length,
                      int mode) {
    bundle->files = memory_grow(bundle->files, bundle->count, sizeof *bundle->files);
    BundleFile *file = &bundle->files[bundle->count++];
    *file = (BundleFile){.path = text_format("%s%s", bundle->folder ? bundle->folder : "", path),
                         .mode = mode};
    text_add_bytes(&file->bytes, bytes, length);
}

void bundle_add_text(Bundle *bundle, const char *path, const char *text, int mode) {
    add_bytes(bundle, path, text, strlen(text), mode);
}

void bundle_add_file(Bundle *bundle, const char *path, const char *source) {
    size_t length;
    char *bytes = file_read(source, LARGEST_FILE_BYTES, &length);
    if (bytes == NULL)
        fail(bundle, "read", source);
    else
        add_bytes(bundle, path, bytes, length, access(source, X_OK) == 0 ? 0755 : 0644);
    free(bytes);
}

static int by_name(const FTSENT **one, const FTSENT **other) {
    return strcmp((*one)->fts_name, (*other)->fts_name);
}

static void add_once(Bundle *bundle, const char *path, const char *source) {
    char *whole = text_format("%s%s", bundle->folder ? bundle->folder : "", path);
    if (!bundle_has(bundle, whole))
        bundle_add_file(bundle, path, source);
    free(whole);
}

void bundle_add_part(Bundle *bundle, const char *home, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *part = text_format_list(format, arguments);
    va_end(arguments);
    char *roots[] = {text_format("%s/%s", home, part), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    for (const FTSENT *entry; walk != NULL && (entry = fts_read(walk)) != NULL;) {
        errno = entry->fts_errno;
        if (entry->fts_info == FTS_DNR)
            fail(bundle, "read", entry->fts_path);
        if (entry->fts_info == FTS_F && fnmatch(file_kinds, entry->fts_name, FNM_EXTMATCH) == 0)
            add_once(bundle, entry->fts_path + strlen(home) + 1, entry->fts_path);
    }
    if (walk != NULL)
        fts_close(walk);
    free(roots[0]);
    free(part);
}

bool bundle_has(const Bundle *bundle, const char *path) {
    size_t length = strlen(path);
    for (size_t i = 0; i < bundle->count; i++) {
        const char *own = bundle->files[i].path;
        if (strncmp(own, path, length) == 0 && (own[length] == '\0' || own[length] == '/'))
            return true;
    }
    return false;
}

void bundle_move_into(Bundle *bundle, const char *folder) {
    for (size_t i = 0; i < bundle->count; i++) {
        char *path = text_format("%s/%s", folder, bundle->files[i].path);
        free(bundle->files[i].path);
        bundle->files[i].path = path;
    }
}

static bool make_parent(const char *path) {
    char *copy = text_copy(path);
    bool made = folder_make(dirname(copy));
    free(copy);
    return made;
}

// lab-1.zip becomes lab-1.backup-1.zip, or takes the next free number.
static bool move_earlier_zip(Bundle *bundle, const char *out) {
    struct stat status;
    if (lstat(out, &status) != 0 || S_ISDIR(status.st_mode))
        return true;
    int stem = (int)(strlen(out) - strlen(".zip"));
    for (int number = 1; bundle->backup == NULL || file_exists(bundle->backup); number++) {
        free(bundle->backup);
        bundle->backup = text_format("%.*s.backup-%d.zip", stem, out, number);
    }
    return rename(out, bundle->backup) == 0;
}

static void write_zip(Bundle *bundle, const char *out) {
    char *copy = text_copy(out);
    AtomicFile whole;
    if (atomic_file_open_with_mode(&whole, dirname(copy), file_name(out),
                                   bundle->is_secret ? 0600 : 0666, &bundle->error)) {
        ZipFile zip = zip_file_start(whole.stream);
        for (const BundleFile *file = bundle->files; file < bundle->files + bundle->count; file++)
            zip_file_add(&zip, file->path, text_chars(&file->bytes), file->bytes.length,
                         file->mode);
        if (zip_file_finish(&zip) && move_earlier_zip(bundle, out)) {
            atomic_file_commit(&whole, &bundle->error);
        } else {
            fail(bundle, "write", out);
            atomic_file_discard(&whole);
        }
    }
    free(copy);
}

// rename() replaces an empty folder and no other, so nobody's work can be overwritten.
static void write_folder(Bundle *bundle, const char *out) {
    int length = strlen(out);
    while (length > 1 && out[length - 1] == '/')
        length--;
    char *partial = text_format("%.*s.%d.part", length, out, getpid());
    if (mkdir(partial, bundle->is_secret ? S_IRWXU : ACCESSPERMS) != 0)
        fail(bundle, "make a new folder", out);
    for (size_t i = 0; i < bundle->count && bundle->error.length == 0; i++) {
        const BundleFile *file = &bundle->files[i];
        char *path = text_format("%s/%s", partial, file->path);
        if (!make_parent(path) || !file_write(path, text_chars(&file->bytes), file->bytes.length) ||
            chmod(path, file->mode) != 0)
            fail(bundle, "write", out);
        free(path);
    }
    if (bundle->error.length == 0 && rename(partial, out) != 0)
        fail(bundle, "make a new folder", out);
    folder_remove(partial);
    free(partial);
}

bool bundle_is_zip(const char *out) {
    return fnmatch("*.zip", out, FNM_CASEFOLD) == 0;
}

bool bundle_write(Bundle *bundle, const char *out) {
    if (bundle->error.length == 0 && !make_parent(out))
        fail(bundle, "make a folder for", out);
    if (bundle->error.length == 0)
        (bundle_is_zip(out) ? write_zip : write_folder)(bundle, out);
    return bundle->error.length == 0;
}

void bundle_free(Bundle *bundle) {
    for (size_t i = 0; i < bundle->count; i++) {
        free(bundle->files[i].path);
        text_free(&bundle->files[i].bytes);
    }
    free(bundle->files);
    free(bundle->backup);
    text_free(&bundle->error);
}
