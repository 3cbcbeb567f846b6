// Whole files and folders. On failure these return false or NULL and leave the cause in errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Reads an ordinary file of at most `limit` bytes (else EFBIG) and adds a zero byte.
// `length` may be NULL. The caller frees the result.
char *file_read(const char *path, size_t limit, size_t *length);

// The first line of a small file, without its newline. NULL if there is no file or the line is
// empty.
char *file_read_line(const char *path);

// Replaces the file in one step: a reader, or a crash, sees the old contents or the new.
bool file_write(const char *path, const void *bytes, size_t length);

bool file_copy(const char *from, const char *to);
bool file_exists(const char *path);
// Whether both paths lead to one file.
bool file_is_same(const char *one, const char *other);

// These continue a hash from hash.h. The first goes by the file's bytes, and leaves the hash as it
// is if they cannot be read. The second, which is quicker, goes by its size and time of last
// change.
uint64_t file_hash_contents(uint64_t hash, const char *path);
uint64_t file_hash_status(uint64_t hash, const char *path);

// The part after the last slash.
const char *file_name(const char *path);

// The folder that is `levels` above the running program: 1 is its own. The caller frees it.
char *folder_above_program(int levels);

// Creates the folder and any missing ones above it.
bool folder_make(const char *path);

// Creates a private folder under TMPDIR. The caller frees the path.
char *folder_make_scratch(void);

// Deletes the folder and all that it holds, without following links.
void folder_remove(const char *path);
