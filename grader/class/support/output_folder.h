// The reports in a results folder. A file that the grader did not write, or that has changed since
// it did, is never overwritten or deleted: it is moved to DIR/backups/TIME/ first.
//
// DIR/store/published has a line "HASH NAME" for each file that the grader wrote. The line is added
// before the file is replaced, so after a kill both the old file and the new one are recognised.
#pragma once

#include "common/base/string_list.h"
#include "grader/class/support/atomic_file.h"
#include "grader/class/support/string_map.h"

typedef struct {
    const char *folder;
    bool is_shared;           // The owner's group may read the reports too.
    StringList earlier_lines; // Of store/published, as it was found.
    StringMap is_earlier_line;
    Text lines; // For the files of this run.
    StringMap is_written;
    FILE *journal;       // store/published, open for adding lines.
    char *backup_folder; // NULL until a file is moved there.
    StringList backed_up;
    Text *error;
} OutputFolder;

// Every function here returns false on failure, and adds the cause to `error`.
// Either way the caller frees the result.
bool output_folder_open(OutputFolder *output, const char *folder, bool is_shared, Text *error);

// `name` may be in a subfolder. Write to the file's stream, then commit or discard it.
bool output_folder_start_file(OutputFolder *output, const char *name, AtomicFile *file);
bool output_folder_commit(OutputFolder *output, const char *name, AtomicFile *file);
bool output_folder_write(OutputFolder *output, const char *name, const char *text);

// Removes the files of earlier runs that this run did not write, so that nobody uploads them.
bool output_folder_finish(OutputFolder *output);
void output_folder_free(OutputFolder *output);
