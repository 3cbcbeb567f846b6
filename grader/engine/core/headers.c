#include "grader/engine/core/headers.h"

#include <dirent.h>
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "grader/engine/core/skeleton.h"

static int is_header(const struct dirent *entry) {
    const char *name = entry->d_name;
    return name[0] != '.' && (text_ends_with(name, ".h") || text_ends_with(name, ".cuh"));
}

StringList headers_list(const char *folder) {
    StringList names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_header, alphasort);
    for (int i = 0; i < count; i++) {
        strings_add(&names, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

uint64_t headers_hash(uint64_t hash, const char *folder) {
    StringList names = headers_list(folder);
    for (size_t i = 0; i < names.count; i++) {
        char *path = text_format("%s/%s", folder, names.items[i]);
        hash = file_hash_contents(hash_string(hash, names.items[i]), path);
        free(path);
    }
    strings_free(&names);
    return hash;
}

bool headers_copy_originals(const ChapterFiles *chapter, const char *folder) {
    StringList names = headers_list(chapter->headers);
    bool copied = true;
    for (size_t i = 0; i < names.count && copied; i++) {
        char *original = text_format("%s/%s", chapter->headers, names.items[i]);
        char *copy = text_format("%s/%s", folder, names.items[i]);
        copied = file_copy(original, copy);
        free(copy);
        free(original);
    }
    strings_free(&names);
    return copied;
}

static char *read_header(const char *folder, const char *name) {
    char *path = text_format("%s/%s", folder, name);
    char *text = file_read(path, SOURCE_LIMIT_BYTES, NULL);
    free(path);
    return text;
}

StringList headers_changed(const ChapterFiles *chapter) {
    StringList names = headers_list(chapter->folder), changed = {0};
    for (size_t i = 0; i < names.count; i++) {
        char *beside = read_header(chapter->folder, names.items[i]);
        char *original = read_header(chapter->headers, names.items[i]);
        if (beside == NULL || original == NULL || !source_is_skeleton(beside, original))
            strings_add(&changed, "%s", names.items[i]);
        free(original);
        free(beside);
    }
    strings_free(&names);
    return changed;
}
