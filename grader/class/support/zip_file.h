// Writes a zip file to a stream.
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    struct archive *archive;
    bool failed;
} ZipFile;

ZipFile zip_file_start(FILE *stream);
// The same in the format that the name's ending stands for, such as .tar.gz, or else as a zip.
ZipFile zip_file_start_like(FILE *stream, const char *name);
// `mode` is as for chmod. A failure is reported by zip_file_finish.
void zip_file_add(ZipFile *zip, const char *path, const void *bytes, size_t length, int mode);
// Leaves the stream open. Returns whether everything was written.
bool zip_file_finish(ZipFile *zip);
