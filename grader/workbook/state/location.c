#include "grader/workbook/state/location.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/core/private_folder.h"
#include "grader/workbook/cli/screen.h"
#include "grader/workbook/state/progress.h"

bool location_is_installed(const char *root) {
    char *mark = text_format("%s/build/installed", root);
    bool installed = file_exists(mark);
    free(mark);
    return installed;
}

// Only the user's own count: anyone can leave a look-alike in a shared folder such as /tmp.
static bool is_own_workbook(const char *folder) {
    char *script = text_format("%s/common/workbook.sh", folder);
    struct stat status;
    bool own = lstat(script, &status) == 0 && status.st_uid == geteuid();
    free(script);
    return own && !location_is_installed(folder);
}

char *location_enclosing_root(void) {
    char *folder = getcwd(NULL, 0);
    while (folder != NULL && strrchr(folder, '/') != NULL) {
        if (is_own_workbook(folder))
            return folder;
        *strrchr(folder, '/') = '\0';
    }
    free(folder);
    return NULL;
}

static char *default_chapter(const char *root) {
    StringList names = catalogue_list(root);
    char *name = NULL;
    for (size_t i = 0; i < names.count && name == NULL; i++) {
        char *folder = text_format("%s/chapters/%s", root, names.items[i]);
        if (file_is_same(folder, "."))
            name = text_copy(names.items[i]);
        free(folder);
    }
    if (name == NULL)
        name = progress_next(root, NULL);
    if (name == NULL && names.count > 0)
        name = text_copy(names.items[names.count - 1]);
    strings_free(&names);
    return name;
}

bool location_find_chapter(const char *root, const char *wanted, ChapterFiles *chapter) {
    char *name = wanted != NULL ? text_copy(wanted) : default_chapter(root);
    if (name == NULL) {
        screen_error("there are no chapters in %s/chapters", root);
        return false;
    }
    Text error = {0};
    bool found = catalogue_find(root, name, chapter, &error);
    if (!found)
        screen_error("%s", text_chars(&error));
    text_free(&error);
    free(name);
    return found;
}

bool location_find_with_private(const char *root, const char *private_path, const char *wanted,
                                ChapterFiles *chapter) {
    if (wanted == NULL) {
        screen_error("with a private folder, name the chapter too, as in CHAPTER=33");
        return false;
    }
    Text error = {0};
    char *folder = private_folder_open(root, private_path, &error);
    bool found = folder != NULL && catalogue_find_with(root, folder, wanted, chapter, &error);
    if (!found)
        screen_error("%s", text_chars(&error));
    text_free(&error);
    free(folder);
    return found;
}
