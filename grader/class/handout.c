// `grader handout`: the students' copy of the workbook, and later the solutions to add to it.
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/commands.h"
#include "grader/class/edition.h"
#include "grader/class/redact.h"
#include "grader/engine/grade.h"

static const char *const book_parts[] = {".devcontainer", "book/rules.mk", "book/site",
                                         "book/figures", "book/data"};

static const char front_page[] =
    "# %s\n\n"
    "Graded OpenMP and CUDA exercises in C, from the workbook Threads to Warps. You need Linux,\n"
    "gcc and make, and nvcc for the CUDA chapters. You need no GPU.\n\n"
    "```sh\n"
    "make setup    # installs what is missing\n"
    "make check    # grades the first unfinished chapter, and says what is wrong\n"
    "make hint     # when you are stuck\n"
    "make submit   # packs your answers into submission.zip, for you to hand in\n"
    "```\n\n"
    "Read a chapter's lesson in `book/`, then edit the one file that its task in `chapters/` "
    "names.\n"
    "Only that file is graded. `course.ini` has your class's weights and deadlines, and `make "
    "help`\n"
    "lists the other commands.\n";

static bool is_lesson_left_out(const Edition *edition, const char *page) {
    char *folder = text_format("%s/chapters/%.*s", edition->root, (int)strlen(page) - 3, page);
    bool left_out = file_exists(folder);
    for (size_t i = 0; i < edition->chapter_count; i++)
        left_out &= strcmp(edition->chapters[i].name, file_name(folder)) != 0;
    free(folder);
    return left_out;
}

static void add_book(const Edition *edition, Bundle *bundle) {
    for (size_t i = 0; i < COUNT_OF(book_parts); i++)
        bundle_add_part(bundle, "%s", book_parts[i]);
    char *path = text_format("%s/book", edition->root);
    DIR *book = opendir(path);
    for (const struct dirent *page; book != NULL && (page = readdir(book)) != NULL;)
        if (text_ends_with(page->d_name, ".md") && !is_lesson_left_out(edition, page->d_name))
            bundle_add_part(bundle, "book/%s", page->d_name);
    if (book != NULL)
        closedir(book);
    free(path);
}

// Debugging information would give away every name and line of the source.
static void add_stripped(Bundle *bundle, const ChapterFiles *chapter, const char *name,
                         const char *scratch) {
    char *path = text_format("solutions/%s/%s", chapter->name, name);
    char *stripped = text_format("%s/%s", scratch, name);
    StringList command = {0};
    Text said = {0};
    strings_split(&command, "objcopy --strip-unneeded");
    strings_add(&command, "%s/build/chapters/%s/%s", chapter->root, chapter->name, name);

    strings_add(&command, "%s", stripped);
    if (command_run(&command, &said) != 0)
        text_add(&bundle->error, "objcopy failed on %s: %s", path, text_chars(&said));
    else
        bundle_add_file(bundle, path, stripped);
    text_free(&said);
    strings_free(&command);
    free(stripped);
    free(path);
}

static void add_references(const Edition *edition, Bundle *bundle) {
    char *scratch = folder_make_scratch();
    if (scratch == NULL) {
        text_add(&bundle->error, "cannot make a scratch folder: %s", strerror(errno));
        return;
    }
    for (size_t i = 0; i < edition->chapter_count && bundle->error.length == 0; i++) {
        const ChapterFiles *chapter = &edition->chapters[i];
        if (!file_exists(chapter->plain))
            continue; // Only a timed chapter is compared with its reference.
        fprintf(stderr, "Compiling the reference of %s\n", chapter->name);
        if (!grade_prepare(chapter, &(GradeOptions){.device = "sim"}, &bundle->error))
            break;
        add_stripped(bundle, chapter, "reference.o", scratch);
        add_stripped(bundle, chapter, "plain.o", scratch);
    }
    folder_remove(scratch);
    free(scratch);
}

static void redact_pages(Bundle *bundle, const Bundle *present, bool keep_debrief) {
    for (BundleFile *file = bundle->files; file < bundle->files + bundle->count; file++) {
        if (!text_ends_with(file->path, ".md") ||
            !(text_starts_with(file->path, "book/") || text_starts_with(file->path, "chapters/")))
            continue;
        char *page = redact_page(text_chars(&file->bytes), file->path, present, keep_debrief);
        text_free(&file->bytes);
        text_add(&file->bytes, "%s", page);
        free(page);
    }
}

static void gather_handout(const Edition *edition, Bundle *bundle) {
    edition_add_workbook(edition, bundle);
    add_book(edition, bundle);
    add_references(edition, bundle);
    char *course_file = edition_course_file(edition, false);
    char *readme = text_format(front_page, edition->course.name);
    bundle_add_text(bundle, "course.ini", course_file, 0644);
    bundle_add_text(bundle, "README.md", readme, 0644);
    redact_pages(bundle, bundle, false);
    free(readme);
    free(course_file);
}

// It holds no file that a student edits, so it can be unpacked over their workbook.
static void gather_solutions(const Edition *edition, Bundle *bundle) {
    Bundle present = {.root = edition->root}; // What the students are sure to have afterwards.
    edition_add_workbook(edition, &present);
    add_book(edition, &present);
    for (size_t i = 0; i < edition->chapter_count; i++) {
        bundle_add_part(&present, "solutions/%s", edition->chapters[i].name);
        bundle_add_part(bundle, "solutions/%s", edition->chapters[i].name);
        bundle_add_part(bundle, "book/%s.md", edition->chapters[i].name);
    }
    redact_pages(bundle, &present, true);
    bundle_free(&present);
}

int command_handout(int count, char **arguments) {
    Edition edition;
    Bundle bundle = {0};
    bool done = edition_read(count, arguments, &edition, &bundle.error);
    if (done) {
        bundle.root = edition.root;
        (edition.solutions ? gather_solutions : gather_handout)(&edition, &bundle);
        if (bundle_is_zip(edition.out))
            bundle_move_into(&bundle, "threads-to-warps");
        done = bundle_write(&bundle, edition.out);
    }
    if (done)
        printf("Wrote %s: %s%zu chapter%s.\n", edition.out,
               edition.solutions ? "the solutions and debriefs of " : "", edition.chapter_count,
               edition.chapter_count == 1 ? "" : "s");
    else
        fprintf(stderr, "grader: %s\n", text_chars(&bundle.error));
    bundle_free(&bundle);
    edition_free(&edition);
    return done ? GRADER_DONE : GRADER_REFUSED;
}
