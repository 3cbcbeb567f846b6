#include "grader/class/edition.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/syllabus.h"
#include "grader/course/course_file.h"

static const char *const engine_parts[] = {
    "Makefile", "LICENSE",      ".gitignore",    ".gitattributes", ".clang-format",   ".clangd",
    "common",   "grader/check", "grader/engine", "grader/course",  "grader/workbook",
};

static bool has_chapter(const Edition *edition, const char *name) {
    for (size_t i = 0; i < edition->chapter_count; i++)
        if (strcmp(edition->chapters[i].name, name) == 0)
            return true;
    return false;
}

static bool add_chapter(Edition *edition, const char *wanted, Text *error) {
    ChapterFiles chapter;
    if (!catalogue_find(edition->root, wanted, &chapter, error))
        return false;
    if (has_chapter(edition, chapter.name)) {
        catalogue_free(&chapter);
        return true;
    }
    edition->chapters = memory_grow(edition->chapters, edition->chapter_count, sizeof chapter);
    edition->chapters[edition->chapter_count++] = chapter;
    return true;
}

static bool add_chapters(Edition *edition, const StringList *wanted, Text *error) {
    for (size_t i = 0; i < wanted->count; i++)
        if (!add_chapter(edition, wanted->items[i], error))
            return false;
    return true;
}

static bool choose_chapters(Edition *edition, const StringList *named, const char *assignment_name,
                            Text *error) {
    const Course *course = &edition->course;
    bool good = add_chapters(edition, named, error);
    if (good && assignment_name != NULL) {
        const Assignment *assignment = course_find_assignment(course, assignment_name);
        if (assignment == NULL)
            text_add(error, "no assignment is called \"%s\" in the file that --course names.",
                     assignment_name);
        return assignment != NULL && add_chapters(edition, &assignment->chapters, error);
    }
    if (!good || named->count > 0)
        return good;
    if (edition->solutions) {
        text_add(error, "--solutions needs the chapters, or the --assignment, to release.");
        return false;
    }
    for (size_t i = 0; good && i < course->assignment_count; i++)
        good = add_chapters(edition, &course->assignments[i].chapters, error);
    StringList all =
        course->assignment_count == 0 ? catalogue_list(edition->root) : (StringList){0};
    good = good && add_chapters(edition, &all, error);
    strings_free(&all);
    return good;
}

bool edition_read(int count, char **arguments, Edition *edition, Text *error) {
    static const struct option options[] = {{"out", required_argument, NULL, 'o'},
                                            {"course", required_argument, NULL, 'c'},
                                            {"assignment", required_argument, NULL, 'a'},
                                            {"solutions", no_argument, NULL, 's'},
                                            {0}};
    *edition = (Edition){.root = catalogue_own_root()};
    const char *course = NULL, *assignment = NULL;
    opterr = 0;
    for (int option; (option = getopt_long(count, arguments, ":", options, NULL)) != -1;) {
        if (option == '?' || option == ':') {
            text_add(error, "%s %s.", arguments[optind - 1],
                     option == ':' ? "needs a value" : "is not an option of this command");
            return false;
        }
        edition->out = option == 'o' ? optarg : edition->out;
        course = option == 'c' ? optarg : course;
        assignment = option == 'a' ? optarg : assignment;
        edition->solutions |= option == 's';
    }
    if (edition->out == NULL || *edition->out == '\0') {
        text_add(error, "say where to put it, as in --out %s.zip", arguments[0]);
        return false;
    }
    StringList named = {.items = arguments + optind, .count = count - optind};
    return course_file_read(syllabus_get()->root, course, &edition->course, error) &&
           choose_chapters(edition, &named, assignment, error);
}

void edition_free(Edition *edition) {
    for (size_t i = 0; i < edition->chapter_count; i++)
        catalogue_free(&edition->chapters[i]);
    free(edition->chapters);
    course_free(&edition->course);
    free(edition->root);
}

// Files are taken by name: whatever else lies in the folder may be the instructor's own answer.
static void add_chapter_files(const ChapterFiles *chapter, Bundle *bundle) {
    static const char *const names[] = {"README.md", "hints.md", "Makefile", ".skeleton",
                                        "check.c",   "driver.c", "driver.cu"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        bundle_add_part(bundle, "chapters/%s/%s", chapter->name, names[i]);
    int stem = strcspn(chapter->file_name, ".");
    bundle_add_part(bundle, "chapters/%s/%.*s.h", chapter->name, stem, chapter->file_name);
    char *path = text_format("chapters/%s/%s", chapter->name, chapter->file_name);
    bundle_add_file(bundle, path, chapter->skeleton);
    free(path);
}

void edition_add_workbook(const Edition *edition, Bundle *bundle) {
    for (size_t i = 0; i < COUNT_OF(engine_parts); i++)
        bundle_add_part(bundle, "%s", engine_parts[i]);
    for (size_t i = 0; i < edition->chapter_count; i++)
        add_chapter_files(&edition->chapters[i], bundle);
}

// A course file may name only chapters that its workbook has.
static void add_assignment(Text *file, const Edition *edition, const Assignment *assignment) {
    Text chapters = {0};
    for (size_t i = 0; i < assignment->chapters.count; i++)
        if (has_chapter(edition, assignment->chapters.items[i]))
            text_add(&chapters, " %s", assignment->chapters.items[i]);
    if (chapters.length > 0)
        text_add(file, "\n[assignment %s]\nchapters =%s\n", assignment->name, chapters.chars);
    if (chapters.length > 0 && assignment->deadline != 0) {
        char date[64];
        strftime(date, sizeof date, "%F %T %z", localtime(&assignment->deadline));
        text_add(file, "deadline = %s\n", date);
    }
    text_free(&chapters);
}

char *edition_course_file(const Edition *edition, bool with_seed) {
    const Course *course = &edition->course;
    Text file = {0};
    text_add(&file,
             "; Your class's rules. `make check` scores by its device and its criteria's weights.\n"
             "; Changing this file changes no grade.\n\n[course]\nname = %s\ndevice = %s\n",
             course->name, course->scoring.device);
    if (with_seed && course->has_seed)
        text_add(&file, "seed = %" PRIu64 "\n", course->seed);
    text_add(&file, "\n[criteria]\n");
    for (int i = 0; i < CRITERIA; i++)
        text_add(&file, "%s = %.10g\n", criterion_names[i], course->scoring.weights[i]);
    text_add(&file, "\n[weights]\n");
    for (size_t i = 0; i < edition->chapter_count; i++)
        text_add(&file, "%s = %.10g\n", edition->chapters[i].name,
                 course_chapter_weight(course, edition->chapters[i].name));
    if (course->late_percent_a_day > 0)
        text_add(&file, "\n[late]\npercent a day = %.10g\nmost = %.10g\ngrace = %ld minutes\n",
                 course->late_percent_a_day, course->late_percent_most, course->grace_seconds / 60);
    for (size_t i = 0; i < course->assignment_count; i++)
        add_assignment(&file, edition, &course->assignments[i]);
    return text_take(&file);
}
