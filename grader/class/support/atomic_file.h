// A file that is written under a temporary name and renamed when it is complete, so that a kill or
// a full disk leaves the old file as it was.
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "common/base/text.h"

typedef struct {
    FILE *stream;
    char *path;
    char *partial_path;
    bool skips_sync; // For a file that can be made again, should the power fail.
} AtomicFile;

// These return false, and add the cause to `error`, on failure.
// Only its owner can read the file.
bool atomic_file_open(AtomicFile *file, const char *folder, const char *name, Text *error);
// `mode` is as for open(), so the umask applies.
bool atomic_file_open_with_mode(AtomicFile *file, const char *folder, const char *name, mode_t mode,
                                Text *error);
bool atomic_file_commit(AtomicFile *file, Text *error);

// Leaves the old file in place.
void atomic_file_discard(AtomicFile *file);
