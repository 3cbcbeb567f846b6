#include "grader/class/support/zip_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <time.h>

bool zip_file_open(ZipFile *zip, const char *folder, const char *name, Text *error) {
    *zip = (ZipFile){0};
    if (!atomic_file_open(&zip->file, folder, name, error))
        return false;
    zip->archive = archive_write_new();
    archive_write_set_format_zip(zip->archive);
    archive_write_set_bytes_in_last_block(zip->archive, 1);
    zip->failed = archive_write_open_FILE(zip->archive, zip->file.stream) != ARCHIVE_OK;
    return true;
}

void zip_file_add(ZipFile *zip, const char *path, const void *bytes, size_t length, int mode) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | mode);
    archive_entry_set_size(entry, length);
    archive_entry_set_mtime(entry, time(NULL), 0);
    zip->failed |= archive_write_header(zip->archive, entry) < ARCHIVE_WARN ||
                   archive_write_data(zip->archive, bytes, length) < 0;
    archive_entry_free(entry);
}

bool zip_file_close(ZipFile *zip, Text *error) {
    zip->failed |= archive_write_close(zip->archive) != ARCHIVE_OK;
    archive_write_free(zip->archive);
    if (!zip->failed)
        return atomic_file_commit(&zip->file, error);
    text_add(error, "cannot write %s: is the disk full?", zip->file.path);
    atomic_file_discard(&zip->file);
    return false;
}
