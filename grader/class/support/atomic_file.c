#include "grader/class/support/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void atomic_file_discard(AtomicFile *file) {
    if (file->stream != NULL)
        fclose(file->stream);
    unlink(file->partial_path);
    free(file->path);
    free(file->partial_path);
    *file = (AtomicFile){0};
}

static bool finish(AtomicFile *file, bool written, Text *error) {
    if (!written)
        text_add(error, "cannot write %s: %s", file->path, strerror(errno));
    atomic_file_discard(file);
    return written;
}

bool atomic_file_open(AtomicFile *file, const char *folder, const char *name, Text *error) {
    return atomic_file_open_with_mode(file, folder, name, 0600, error);
}

bool atomic_file_open_with_mode(AtomicFile *file, const char *folder, const char *name, mode_t mode,
                                Text *error) {
    *file = (AtomicFile){.path = text_format("%s/%s", folder, name)};
    file->partial_path = text_format("%s.part", file->path);
    unlink(file->partial_path); // A killed run may have left one, with other permissions.
    int descriptor = open(file->partial_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    file->stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    return file->stream != NULL || finish(file, false, error);
}

bool atomic_file_commit(AtomicFile *file, Text *error) {
    bool written = fflush(file->stream) == 0 && !ferror(file->stream) &&
                   (file->skips_sync || fsync(fileno(file->stream)) == 0) &&
                   rename(file->partial_path, file->path) == 0;
    return finish(file, written, error);
}
