#include "grader/class/support/zip_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <time.h>

ZipFile zip_file_start(FILE *stream) {
    return zip_file_start_like(stream, ".zip");
}

ZipFile zip_file_start_like(FILE *stream, const char *name) {
    ZipFile zip = {.archive = archive_write_new()};
    archive_write_set_format_filter_by_ext_def(zip.archive, name, ".zip");
    archive_write_set_bytes_in_last_block(zip.archive, 1);
    zip.failed = archive_write_open_FILE(zip.archive, stream) != ARCHIVE_OK;
    return zip;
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

bool zip_file_finish(ZipFile *zip) {
    zip->failed |= archive_write_close(zip->archive) != ARCHIVE_OK;
    archive_write_free(zip->archive);
    return !zip->failed;
}
