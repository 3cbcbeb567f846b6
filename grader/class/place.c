#include "grader/class/place.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/text.h"
#include "grader/class/syllabus.h"
#include "grader/class/tokens.h"

typedef struct {
    char stem[256]; // Small letters and digits only, so that Vector-Add is vector_add.
    char language;  // 'c', 'u' for CUDA, '?' for C++ or text, which may be either; 0 for none.
    int copy_number;
} Name;

static bool is_uuid(const char *text) {
    return strspn(text, "0123456789abcdef-") >= 36 && text[8] == '-' && text[13] == '-';
}

// Goes through the extensions, so that name.cu.txt, name.cu (1) and name.cu-1.txt are all CUDA.
static char language_of(const char *name, const char **stem_end) {
    static const struct {
        const char *extension;
        char language;
    } known[] = {{"c", 'c'}, {"cu", 'u'}, {"cpp", '?'}, {"cc", '?'}, {"txt", '?'}};
    char language = 0;
    for (const char *dot; (dot = memrchr(name, '.', *stem_end - name)) != NULL && dot != name;) {
        size_t length = strcspn(dot + 1, ".-( "), i = 0;
        while (i < COUNT_OF(known) && (strlen(known[i].extension) != length ||
                                       strncasecmp(dot + 1, known[i].extension, length) != 0))
            i++;
        if (i == COUNT_OF(known))
            break;
        language = known[i].language;
        *stem_end = dot;
    }
    return language;
}

static Name name_read(const char *path) {
    const char *name = file_name(path), *end = name + strlen(name);
    Name read = {.language = language_of(name, &end)};
    size_t length = 0;
    for (const char *c = name; c < end && length + 1 < sizeof read.stem; c++) {
        size_t number = strspn(c + 1, "0123456789");
        if (*c == '-' && is_uuid(c + 1)) {
            c += 36;
        } else if (number > 0 && number < 4 && strchr("(-", *c) && strchr(").-", c[number + 1])) {
            read.copy_number = atoi(c + 1);
            c += number;
        } else if (isalnum((unsigned char)*c)) {
            read.stem[length++] = tolower((unsigned char)*c);
        }
    }
    return read;
}

bool place_is_code(const char *path) {
    char language = name_read(path).language;
    return language == 'c' || language == 'u';
}

bool place_is_source(const char *path) {
    return name_read(path).language != 0;
}

// The path from its part called `folder` on, or NULL.
static const char *from_folder(const char *path, const char *folder) {
    size_t length = strlen(folder);
    for (const char *slash; (slash = strchr(path, '/')) != NULL; path = slash + 1)
        if ((size_t)(slash - path) == length && strncasecmp(path, folder, length) == 0)
            return path;
    return NULL;
}

static bool is_exercise_name(const char *name) {
    const Syllabus *syllabus = syllabus_get();
    for (size_t i = 0; i < syllabus->count; i++)
        if (strcmp(name, syllabus->exercises[i].file) == 0)
            return true;
    return false;
}

static bool is_in_workbook(const char *above, const char *path) {
    char *ours = text_format("%s/%s%s", syllabus_get()->root, above, path);
    bool found = file_exists(ours);
    free(ours);
    return found;
}

bool place_is_workbook_file(const char *path) {
    static const char *const tops[] = {"chapters", "solutions", "common",
                                       "grader",   "tests",     "book"};
    if (is_exercise_name(file_name(path)))
        return false;
    for (size_t i = 0; i < COUNT_OF(tops); i++)
        if (from_folder(path, tops[i]) && is_in_workbook("", from_folder(path, tops[i])))
            return true;
    const Syllabus *syllabus = syllabus_get();
    for (size_t i = 0; i < syllabus->count; i++) {
        const char *inside = from_folder(path, syllabus->exercises[i].name);
        if (inside != NULL && is_in_workbook("chapters/", inside))
            return true;
    }
    return false;
}

static Sign sign_of(const Name *name, const char *path, const Exercise *exercise) {
    Name wanted = name_read(exercise->file);
    if (strcmp(name->stem, wanted.stem) == 0)
        return BY_NAME;
    if (name->language != wanted.language)
        return BY_NOTHING;
    return strstr(name->stem, wanted.stem)     ? BY_PART_OF_NAME
           : from_folder(path, exercise->name) ? BY_FOLDER
                                               : BY_NOTHING;
}

// The exercise whose skeleton the source kept most of, if it kept more than `best_share`.
static const Exercise *find_by_grams(const char *source, GramKind kind, double best_share) {
    const Syllabus *syllabus = syllabus_get();
    static Grams *skeletons[GRAMS_OF_COMMENTS + 1];
    if (skeletons[kind] == NULL) {
        skeletons[kind] = memory_new(syllabus->count, sizeof(Grams));
        for (size_t i = 0; i < syllabus->count; i++)
            skeletons[kind][i] = grams_of(syllabus->exercises[i].skeleton, kind);
    }
    Grams grams = grams_of(source, kind);
    const Exercise *best = NULL;
    for (size_t i = 0; i < syllabus->count; i++) {
        const Grams *skeleton = &skeletons[kind][i];
        double share = grams_shared(&grams, skeleton) / (skeleton->count + 1.0);
        if (share > best_share)
            best = &syllabus->exercises[i], best_share = share;
    }
    free(grams.hashes);
    return best;
}

// For a file called hw3.c. A short skeleton is mostly comments, which a tidy student deletes.
// Code alone is a weaker sign, so more of it must match.
static const Exercise *find_by_content(const char *source) {
    const Exercise *found = find_by_grams(source, GRAMS_OF_WORDING, 0.4);
    return found != NULL ? found : find_by_grams(source, GRAMS_OF_CODE, 0.6);
}

static bool is_aside(const char *path, const Exercise *exercise) {
    const char *solutions = from_folder(path, "solutions");
    return (solutions && from_folder(solutions, exercise->name)) ||
           from_folder(path, ".workbook") || from_folder(path, "build");
}

Placing place_file(const char *path, const char *source) {
    const Syllabus *syllabus = syllabus_get();
    Name name = name_read(path);
    Placing placing = {.copy_number = name.copy_number};
    for (const Exercise *each = syllabus->exercises; each < syllabus->exercises + syllabus->count;
         each++) {
        Sign sign = sign_of(&name, path, each);
        bool is_longer = placing.exercise && strlen(each->file) > strlen(placing.exercise->file);
        if (sign > placing.sign || (sign == placing.sign && is_longer))
            placing.exercise = each, placing.sign = sign;
    }
    if (placing.exercise == NULL && (placing.exercise = find_by_content(source)) != NULL)
        placing.sign = BY_CONTENT;
    if (placing.exercise == NULL)
        return placing;
    placing.is_aside = is_aside(path, placing.exercise);
    placing.is_untouched = tokens_hash(source) == tokens_hash(placing.exercise->skeleton);
    placing.in_folder = from_folder(path, placing.exercise->name) != NULL;
    for (const char *c = path; *c != '\0'; c++)
        placing.depth += *c == '/';
    return placing;
}

int place_compare(const Placing *a, const Placing *b, const char **why) {
    const struct {
        long lead;
        const char *why;
    } rules[] = {
        {b->is_aside - a->is_aside, "the other is a backup or a published solution"},
        {b->is_untouched - a->is_untouched, "the other is the untouched skeleton"},
        {a->submitted_at - b->submitted_at, "it is from the later attempt"},
        {(long)a->sign - (long)b->sign, "its name is nearer to the exercise's"},
        {a->in_folder - b->in_folder, "it lies in the chapter's folder"},
        {a->copy_number - b->copy_number, "it has the higher copy number"},
        {b->depth - a->depth, "it lies in fewer folders"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        *why = rules[i].why;
        if (rules[i].lead != 0)
            return rules[i].lead > 0 ? 1 : -1;
    }
    *why = "nothing tells them apart, and it is the last in alphabetical order";
    return 0;
}

size_t place_owner_length(const char *name) {
    const char *end = name + strlen(name);
    char language = language_of(name, &end);
    if (language != 'c' && language != 'u')
        return 0;
    const Syllabus *syllabus = syllabus_get();
    for (size_t i = 0; i < syllabus->count; i++) {
        const char *file = syllabus->exercises[i].file;
        char *stem = text_format("%.*s", (int)strcspn(file, "."), file);
        const char *found = strcasestr(name, stem);
        end = found && found < end ? found : end;
        free(stem);
    }
    while (end > name && strchr("_-. ", end[-1]))
        end--;
    return end - name;
}
