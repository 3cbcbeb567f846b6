// Writes a zip file. It is an AtomicFile, so it appears only when it is complete.
#pragma once

#include "grader/class/support/atomic_file.h"

typedef struct {
    AtomicFile file;
    struct archive *archive;
    bool failed;
} ZipFile;

bool zip_file_open(ZipFile *zip, const char *folder, const char *name, Text *error);
// `mode` is as for chmod. A failure is reported by zip_file_close.
void zip_file_add(ZipFile *zip, const char *path, const void *bytes, size_t length, int mode);
bool zip_file_close(ZipFile *zip, Text *error);
