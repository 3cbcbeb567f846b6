// Builds a zip file in memory, with no compression, because `workbook` may use no library.
// It holds fewer than 65,536 files and 4 GiB, which a submission is far below.
#pragma once

#include "common/base/text.h"

// Starts as {0}.
typedef struct {
    Text files;
    Text directory;
    unsigned count;
} ZipWriter;

void zip_writer_add(ZipWriter *zip, const char *path, const char *bytes, size_t length);

// Returns the whole file, which the caller frees, and leaves the zip empty.
Text zip_writer_finish(ZipWriter *zip);
