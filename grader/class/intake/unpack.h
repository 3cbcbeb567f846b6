// Walks through the files of a folder or an archive. Nothing is ever written under a name that an
// archive chose, and no link is followed.
#pragma once

#include <stdint.h>

#include "common/base/text.h"

typedef enum {
    ITEM_FILE,
    ITEM_LINK,    // Or a device, a pipe or a folder that cannot be read: anything but a plain file.
    ITEM_OUTSIDE, // Its path starts at the root or holds "..".
    ITEM_FOLDER,  // Its path ends in a slash. Only unpack_walk_with_folders() shows these.
} UnpackItemKind;

typedef struct {
    const char *path; // From the top, with forward slashes; as escape_line() leaves it.
    UnpackItemKind kind;
    int64_t size;            // As declared, which an archive may lie about.
    struct archive *archive; // NULL for a file on disk.
    const char *disk_path;   // NULL for a file in an archive.
} UnpackItem;

// Returns false to end the walk. The item lasts only for the call.
typedef bool UnpackVisitor(const UnpackItem *item, void *context);

// System files (.git, __MACOSX, ._name and so on) are skipped.
// Returns false, with the cause in `error`, if the source cannot be read to its end.
bool unpack_walk(const char *source, UnpackVisitor *visit, void *context, Text *error);
bool unpack_walk_with_folders(const char *source, UnpackVisitor *visit, void *context, Text *error);

typedef enum { UNPACK_DONE, UNPACK_BAD_ARCHIVE, UNPACK_MACHINE_FAILED } UnpackResult;

// Walks an item that is itself an archive, of at most `limit` bytes. Paths start with the item's.
UnpackResult unpack_walk_inside(const UnpackItem *item, size_t limit, UnpackVisitor *visit,
                                void *context, Text *error);

// The item's bytes with a zero after them. NULL if it is damaged or longer than `limit`.
// An item can be read, or walked, once.
char *unpack_read(const UnpackItem *item, size_t limit, size_t *length, Text *error);

// How many characters at the end of the name mark it as an archive (4 for ".zip"), or 0.
size_t unpack_suffix_length(const char *name);
