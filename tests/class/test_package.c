// The pieces of a handout and of a submission that need no compiler.
#include <criterion/criterion.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "grader/class/intake/unpack.h"
#include "grader/class/package/bundle.h"
#include "grader/class/package/package.h"
#include "grader/class/package/redact.h"
#include "grader/course/course.h"
#include "grader/course/course_file.h"
#include "grader/course/scoring_rules.h"
#include "grader/workbook/commands/zip_writer.h"
#include "tests/class/fixture.h"

TestSuite(package, .init = fixture_open, .fini = fixture_close, .timeout = 60);

static const char *redacted(const char *page, bool keep_debrief) {
    Bundle bundle = {0};
    bundle_add_text(&bundle, "chapters/04-x/README.md", "", 0644);
    bundle_add_text(&bundle, "book/figures/a.svg", "", 0644);
    char *text = redact_page(page, "book/04-x.md", &bundle, keep_debrief);
    bundle_free(&bundle);
    return text;
}

Test(package, a_debrief_ends_at_the_next_heading_and_not_at_a_comment) {
    const char *page = "# 04\r\nbefore\n## Debrief\nsecret\n```sh\n# comment\nsecret\n```\n"
                       "### Deeper\nsecret\n## Further\nafter\n";
    assert_lacks(redacted(page, false), "secret");
    assert_has(redacted(page, false), "before\n## Debrief\n");
    assert_has(redacted(page, false), "## Further\nafter\n");
    cr_assert_str_eq(redacted(page, true), page);
}

Test(package, only_links_and_listings_of_missing_files_go) {
    const char *kept = "[Task](../chapters/04-x/README.md) ![A](figures/a.svg) [up](#top)\n"
                       "[web](https://example.com/a.html) `calls[i](x)`\n```c\nf[0](a.b);\n```\n";
    cr_assert_str_eq(redacted(kept, false), kept);
    cr_assert_str_eq(redacted("See [the\nanswer](../solutions/04-x/x.c#f), then.\n", false),
                     "See the\nanswer (not in this copy), then.\n");
    cr_assert_str_eq(
        redacted("a\n```{literalinclude} ../solutions/04-x/x.c\n:language: c\n```\nb\n", false),
        "a\nb\n");
}

Test(package, no_random_markdown_lets_a_debrief_through) {
    const char *const pieces[] = {"[", "](", ")", "../", "a.c", "#", "`", "\n", " ", ":", "/"};
    Random random = {11};
    for (int round = 0; round < 3000; round++) {
        Text page = {0};
        for (int i = 0; i < 24; i++)
            text_add(&page, "%s.", pieces[random_between(&random, 0, COUNT_OF(pieces) - 1)]);
        text_add(&page, "\n## Debrief\nsecret\n");
        assert_lacks(redacted(text_chars(&page), false), "secret");
        text_free(&page);
    }
}

Test(package, the_students_course_file_means_the_same_to_both_readers) {
    put("course.ini",
        "[course]\ndevice = SIM\nseed = 5\n[criteria]\nSafety: 0.5\nspeed = 0\n"
        "[assignment lab 1]\nchapters = 1, 4\ndeadline = 2030-03-01 23:59 +0100\n"
        "[late]\npercent a day = 5\ngrace = 1 hour\n[extensions]\nstudent-01 = 1 day\n");
    Package package = {.root = exercises->root};
    Text error = {0};
    StringList named = {0};
    strings_add(&named, "4");
    cr_assert(course_file_read(package.root, "course.ini", &package.course, &error) &&
                  package_choose_chapters(&package, &named, NULL, &error),
              "%s", text_chars(&error));
    put("given.ini", package_course_file(&package, false));
    Course given;
    cr_assert(course_file_read(exercises->root, "given.ini", &given, &error), "%s",
              text_chars(&error));
    cr_expect(!given.has_seed && given.extension_count == 0 && given.grace_seconds == 3600);
    cr_expect_eq(given.assignments[0].deadline, package.course.assignments[0].deadline);
    cr_expect_eq(given.assignments[0].chapters.count, 1);
    const char *const files[] = {"given.ini", "course.ini"};
    for (int i = 0; i < 2; i++) {
        ScoringRules rules;
        cr_assert_eq(scoring_rules_parse(get(files[i]), &rules, &error), 0);
        cr_expect_str_eq(rules.device, "sim");
        cr_expect_arr_eq(rules.weights, ((double[]){1, 0.5, 1, 0}), sizeof rules.weights);
    }
}

static bool append_item(const UnpackItem *item, void *all) {
    size_t length;
    Text error = {0};
    char *bytes = unpack_read(item, 1 << 20, &length, &error);
    cr_assert_not_null(bytes, "%s", text_chars(&error));
    text_add_bytes(all, bytes, length);
    free(bytes);
    return true;
}

Test(package, libarchive_reads_back_the_zip_that_submit_writes) {
    Random random = {3};
    ZipWriter zip = {0};
    Text written = {0}, read = {0}, error = {0};
    for (int file = 0; file < 20; file++) {
        size_t start = written.length;
        for (long i = file == 5 ? 0 : random_between(&random, 1, 70000); i > 0; i--)
            text_add_bytes(&written, &(char){(char)random_next(&random)}, 1);
        char name[] = {'d', '/', (char)('a' + file), '\0'};
        zip_writer_add(&zip, name, written.chars + start, written.length - start);
    }
    Text whole = zip_writer_finish(&zip);
    cr_assert(file_write("a.zip", whole.chars, whole.length));
    cr_assert(unpack_walk("a.zip", append_item, &read, &error), "%s", text_chars(&error));
    cr_assert_eq(read.length, written.length);
    cr_assert_arr_eq(read.chars, written.chars, written.length);
}

static bool expect_in_bundle(const UnpackItem *item, void *context) {
    const char *const *folder_and_names = context;
    char *line = text_format("/%s/%s\n", folder_and_names[0], item->path);
    // Only an author needs the templates, which hold answers. The scripts go at the zip's top.
    bool is_optional =
        strstr(line, "/author/templates/") || strstr(line, "/package/gradescope/") ||
        fnmatch("@(*~|.*.sw?|*.orig|*.rej)", file_name(item->path), FNM_EXTMATCH) == 0;
    cr_expect(is_optional || strstr(folder_and_names[1], line), "it lacks %s", line);
    free(line);
    return true;
}

static void expect_whole_folders(const char *zip, const char *folders) {
    StringList names = {0};
    strings_split(&names, folders);
    const char *listed = listing(zip);
    for (size_t i = 0; i < names.count; i++)
        cr_assert(unpack_walk(text_format("%s/%s", exercises->root, names.items[i]),
                              expect_in_bundle, (const char *[]){names.items[i], listed},
                              &(Text){0}));
}

Test(package, every_file_that_the_programs_need_is_included) {
    assert_grader("handout 01 --out handout.zip", 0);
    expect_whole_folders("handout.zip",
                         "common grader/check grader/course grader/engine grader/workbook");
    assert_lacks(listing("handout.zip"), "grader/class");
    assert_has(listing("handout.zip"), "/chapters/01-hello-openmp/.headers/");
    assert_grader("gradescope 04 --out autograder.zip", 0);
    expect_whole_folders("autograder.zip", "common grader");
    const char *listed = listing("autograder.zip");
    assert_has(listed, "/chapters/04-reduction/reduction.h\n");
    assert_has(listed, "/chapters/04-reduction/.headers/reduction.h\n");
    assert_has(listed, "\nsetup.sh\nrun_autograder\n");
}
