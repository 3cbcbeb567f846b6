// The records are those of PKWARE's APPNOTE.TXT, sections 4.3.7, 4.3.12 and 4.3.16.
#include "grader/workbook/commands/zip_writer.h"

#include <stdint.h>
#include <string.h>
#include <time.h>

enum { ZIP_VERSION = 20, NAMES_ARE_UTF8 = 1 << 11, STORED = 0 };

static uint32_t crc_of(const char *bytes, size_t length) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < length; i++) {
        crc ^= (unsigned char)bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

// Least significant byte first.
static void add_number(Text *out, uint32_t number, int bytes) {
    for (int i = 0; i < bytes; i++)
        text_add_bytes(out, &(char){(char)(number >> 8 * i)}, 1);
}

static uint32_t dos_time_now(void) {
    const struct tm *now = localtime(&(time_t){time(NULL)});
    return (uint32_t)(now->tm_year - 80) << 25 | (now->tm_mon + 1) << 21 | now->tm_mday << 16 |
           now->tm_hour << 11 | now->tm_min << 5 | now->tm_sec / 2;
}

// The fields that stand both before a file and in the directory.
static Text describe(const char *path, const char *bytes, size_t length) {
    Text fields = {0};
    add_number(&fields, ZIP_VERSION, 2);
    add_number(&fields, NAMES_ARE_UTF8, 2);
    add_number(&fields, STORED, 2);
    add_number(&fields, dos_time_now(), 4);
    add_number(&fields, crc_of(bytes, length), 4);
    add_number(&fields, length, 4); // As stored,
    add_number(&fields, length, 4); // and as unpacked.
    add_number(&fields, strlen(path), 2);
    add_number(&fields, 0, 2); // No extra fields.
    return fields;
}

void zip_writer_add(ZipWriter *zip, const char *path, const char *bytes, size_t length) {
    static const char no_comment_or_attributes[10] = {0};
    Text fields = describe(path, bytes, length);
    text_add(&zip->directory, "PK\1\2");
    add_number(&zip->directory, ZIP_VERSION, 2);
    text_add_bytes(&zip->directory, fields.chars, fields.length);
    text_add_bytes(&zip->directory, no_comment_or_attributes, sizeof no_comment_or_attributes);
    add_number(&zip->directory, zip->files.length, 4);
    text_add(&zip->directory, "%s", path);

    text_add(&zip->files, "PK\3\4");
    text_add_bytes(&zip->files, fields.chars, fields.length);
    text_add(&zip->files, "%s", path);
    text_add_bytes(&zip->files, bytes, length);
    text_free(&fields);
    zip->count++;
}

Text zip_writer_finish(ZipWriter *zip) {
    Text whole = zip->files;
    size_t directory_at = whole.length;
    text_add_bytes(&whole, text_chars(&zip->directory), zip->directory.length);
    text_add(&whole, "PK\5\6");
    add_number(&whole, 0, 4);          // It is all on one disk,
    add_number(&whole, zip->count, 2); // which has this many files,
    add_number(&whole, zip->count, 2); // out of this many.
    add_number(&whole, zip->directory.length, 4);
    add_number(&whole, directory_at, 4);
    add_number(&whole, 0, 2); // No comment.
    text_free(&zip->directory);
    *zip = (ZipWriter){0};
    return whole;
}
