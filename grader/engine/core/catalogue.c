#include "grader/engine/core/catalogue.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"

char *catalogue_own_root(void) {
    char *root = folder_above_program(3);
    if (root != NULL && root[0] != '\0')
        return root;
    free(root);
    return text_copy("/");
}

// A chapter's folder is called NUMBER-words. Returns the words, or NULL for any other name.
static const char *title_of(const char *name) {
    size_t digits = strspn(name, "0123456789");
    return digits > 0 && name[digits] == '-' && name[digits + 1] != '\0' ? name + digits + 1 : NULL;
}

static int is_chapter(const struct dirent *entry) {
    return title_of(entry->d_name) != NULL && entry->d_type != DT_REG;
}

static int by_number(const struct dirent **a, const struct dirent **b) {
    long first = atol((*a)->d_name), second = atol((*b)->d_name);
    return first != second ? (first > second) - (first < second) : alphasort(a, b);
}

StringList catalogue_list(const char *root) {
    StringList names = {0};
    char *folder = text_format("%s/chapters", root);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_chapter, by_number);
    for (int i = 0; i < count; i++) {
        strings_add(&names, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return names;
}

// "chapters/14-Vector_Add/" becomes "14-vector-add".
static char *tidy_name(const char *wanted) {
    char *path = text_copy(wanted);
    for (size_t length = strlen(path); length > 0 && path[length - 1] == '/'; length--)
        path[length - 1] = '\0';
    char *name = text_copy(file_name(path));
    for (char *at = name; *at != '\0'; at++)
        *at = *at == '_' || *at == ' ' ? '-' : (char)tolower((unsigned char)*at);
    free(path);
    return name;
}

static bool answers_to(const char *name, const char *wanted) {
    size_t digits = strspn(wanted, "0123456789");
    if (digits > 0 && wanted[digits] == '\0')
        return digits < 9 && atol(name) == atol(wanted);
    if (title_of(wanted) != NULL && digits < 9 && atol(name) == atol(wanted))
        wanted = title_of(wanted);
    return strcmp(title_of(name), wanted) == 0;
}

static bool has_file(const char *folder, const char *stem, const char *ending) {
    char *path = text_format("%s/%s.%s", folder, stem, ending);
    bool found = file_exists(path);
    free(path);
    return found;
}

static ChapterFiles describe(const char *root, const char *name) {
    ChapterFiles chapter = {.name = text_copy(name), .root = realpath(root, NULL)};
    root = chapter.root;
    chapter.folder = text_format("%s/chapters/%s", root, name);
    char *solutions = text_format("%s/solutions/%s", root, name);
    char *stem = text_copy(title_of(name));
    for (char *dash = strchr(stem, '-'); dash != NULL; dash = strchr(dash, '-'))
        *dash = '_';
    // The learner's file may have been deleted, so the solution and the driver are looked at too.
    chapter.cuda = has_file(chapter.folder, stem, "cu") || has_file(solutions, stem, "cu") ||
                   has_file(chapter.folder, "driver", "cu");
    const char *ending = chapter.cuda ? "cu" : "c";
    chapter.file_name = text_format("%s.%s", stem, ending);
    chapter.file = text_format("%s/%s", chapter.folder, chapter.file_name);
    chapter.skeleton = text_format("%s/.skeleton", chapter.folder);
    chapter.headers = text_format("%s/.headers", chapter.folder);
    if (!file_exists(chapter.headers))
        *strrchr(chapter.headers, '/') = '\0';
    chapter.solution = text_format("%s/%s", solutions, chapter.file_name);
    chapter.plain = text_format("%s/plain.%s", solutions, ending);
    if (has_file(chapter.folder, "driver", ending))
        chapter.driver = text_format("%s/driver.%s", chapter.folder, ending);
    free(stem);
    free(solutions);
    return chapter;
}

bool catalogue_find(const char *root, const char *wanted, ChapterFiles *chapter, Text *error) {
    StringList names = catalogue_list(root), matches = {0};
    char *tidy = tidy_name(wanted);
    for (size_t i = 0; i < names.count; i++)
        if (answers_to(names.items[i], tidy))
            strings_add(&matches, "%s", names.items[i]);
    bool found = matches.count == 1;
    if (found)
        *chapter = describe(root, matches.items[0]);
    else if (matches.count > 1)
        text_add(error, "\"%s\" could mean %s or %s", wanted, matches.items[0], matches.items[1]);
    else if (names.count == 0)
        text_add(error, "there are no chapters in %s/chapters", root);
    else
        text_add(error, "there is no chapter \"%s\". Give a number or a name, from %s to %s",
                 wanted, names.items[0], names.items[names.count - 1]);
    free(tidy);
    strings_free(&matches);
    strings_free(&names);
    return found;
}

void catalogue_free(ChapterFiles *chapter) {
    char *strings[] = {chapter->root,   chapter->name,     chapter->folder,   chapter->file_name,
                       chapter->file,   chapter->skeleton, chapter->solution, chapter->plain,
                       chapter->driver, chapter->headers};
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++)
        free(strings[i]);
    *chapter = (ChapterFiles){0};
}

char *catalogue_nvcc(const char *root) {
    char *record = text_format("%s/build/nvcc-path", root);
    char *nvcc = file_read_line(record);
    free(record);
    return nvcc;
}
