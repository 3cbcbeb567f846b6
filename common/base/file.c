#include "common/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "common/base/memory.h"
#include "common/base/text.h"

char *file_read(const char *path, size_t limit, size_t *length) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return NULL;
    Text text = {0};
    char block[16384];
    size_t count;
    while (text.length <= limit && (count = fread(block, 1, sizeof block, file)) > 0)
        text_add_bytes(&text, block, count);
    int error = ferror(file) ? errno : text.length > limit ? EFBIG : 0;
    fclose(file);
    if (error != 0) {
        text_free(&text);
        errno = error;
        return NULL;
    }
    if (length != NULL)
        *length = text.length;
    return text_take(&text);
}

bool file_write(const char *path, const void *bytes, size_t length) {
    char *draft = text_format("%s.%ld.part", path, syscall(SYS_gettid));
    FILE *file = fopen(draft, "wbe");
    bool written = file != NULL && fwrite(bytes, 1, length, file) == length;
    if (file != NULL && fclose(file) != 0)
        written = false;
    written = written && rename(draft, path) == 0;
    int error = errno;
    if (!written)
        unlink(draft);
    free(draft);
    errno = error;
    return written;
}

bool file_copy(const char *from, const char *to) {
    size_t length;
    char *bytes = file_read(from, SIZE_MAX, &length);
    bool copied = bytes != NULL && file_write(to, bytes, length);
    free(bytes);
    return copied;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

uint64_t file_hash_contents(uint64_t hash, const char *path) {
    enum { LIMIT_BYTES = 256 << 20 };
    size_t length = 0;
    char *bytes = file_read(path, LIMIT_BYTES, &length);
    hash = hash_bytes(hash, bytes, length);
    free(bytes);
    return hash;
}

uint64_t file_hash_status(uint64_t hash, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    hash = hash_bytes(hash, &status.st_size, sizeof status.st_size);
    return hash_bytes(hash, &status.st_ctim, sizeof status.st_ctim);
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool folder_make(const char *path) {
    char *above = text_copy(path);
    for (char *slash = strchr(above, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(above, 0777); // If this fails, the last mkdir reports it.
        *slash = '/';
    }
    free(above);
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

char *folder_make_scratch(void) {
    const char *parent = getenv("TMPDIR");
    char *path = text_format("%s/workbook-XXXXXX", parent && *parent ? parent : "/tmp");
    if (mkdtemp(path) != NULL)
        return path;
    free(path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *file_read_line(const char *path) {
    char *line = file_read(path, 1 << 16, NULL);
    if (line == NULL)
        return NULL;
    line[strcspn(line, "\n")] = '\0';
    if (line[0] != '\0')
        return line;
    free(line);
    return NULL;
}

bool file_is_same(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

char *folder_above_program(int levels) {
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return NULL;
    for (int i = 0; i < levels && strrchr(path, '/') != NULL; i++)
        *strrchr(path, '/') = '\0';
    return text_copy(path);
}
