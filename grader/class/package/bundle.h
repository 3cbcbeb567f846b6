// A copy of parts of the workbook, gathered in memory and then written as a zip or a folder.
#pragma once

#include "common/base/text.h"

typedef struct {
    char *path; // Within the bundle.
    Text bytes;
    int mode;
} BundleFile;

// Starts as {0}. After a failure, further calls do no harm, and bundle_write reports it.
typedef struct {
    const char *folder; // If not NULL, the start of each path that is added: "workbook/".
    bool is_secret;     // Only its owner may read what is written.
    char *backup;       // Where bundle_write moved an earlier zip of the same name, or NULL.
    BundleFile *files;
    size_t count;
    Text error;
} Bundle;

void bundle_add_text(Bundle *bundle, const char *path, const char *text, int mode);
// Adds the file at `source`, wherever that is, as `path`.
void bundle_add_file(Bundle *bundle, const char *path, const char *source);

// Adds a file or folder that is inside `home` under its path from there, if it exists and has not
// been added yet. Only files of the kinds that the workbook is made of are taken, so that a stray
// program or backup is left out.
void bundle_add_part(Bundle *bundle, const char *home, const char *format, ...) PRINTF_LIKE(3);

// Whether it has that file, or a file in that folder.
bool bundle_has(const Bundle *bundle, const char *path);

// Puts all that is in it so far into a folder.
void bundle_move_into(Bundle *bundle, const char *folder);

// Writes a zip if `out` ends in .zip, or else a folder, which must be new or empty. Either appears
// only when it is complete, and no file is overwritten. On failure `error` says why.
bool bundle_write(Bundle *bundle, const char *out);
void bundle_free(Bundle *bundle);

bool bundle_is_zip(const char *out);
