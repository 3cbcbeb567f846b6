// The pieces of a handout and of a submission that need no compiler.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "grader/class/edition.h"
#include "grader/class/redact.h"
#include "grader/class/syllabus.h"
#include "grader/class/unpack.h"
#include "grader/course/course_file.h"
#include "grader/course/scoring_rules.h"
#include "grader/workbook/commands/zip_writer.h"
#include "tests/class/school.h"

TestSuite(editions, .init = school_open, .fini = school_close, .timeout = 60);

static const char *redacted(const char *page, bool keep_debrief) {
    Bundle bundle = {0};
    bundle_add_text(&bundle, "chapters/04-x/README.md", "", 0644);
    bundle_add_text(&bundle, "book/figures/a.svg", "", 0644);
    char *text = redact_page(page, "book/04-x.md", &bundle, keep_debrief);
    bundle_free(&bundle);
    return text;
}

Test(editions, a_debrief_ends_at_the_next_heading_and_not_at_a_comment) {
    const char *page = "# 04\r\nbefore\n## Debrief\nsecret\n```sh\n# comment\nsecret\n```\n"
                       "### Deeper\nsecret\n## Further\nafter\n";
    assert_lacks(redacted(page, false), "secret");
    assert_has(redacted(page, false), "before\n## Debrief\n");
    assert_has(redacted(page, false), "## Further\nafter\n");
    cr_assert_str_eq(redacted(page, true), page);
}

Test(editions, only_links_and_listings_of_missing_files_go) {
    const char *kept = "[Task](../chapters/04-x/README.md) ![A](figures/a.svg) [up](#top)\n"
                       "[web](https://example.com/a.html) `calls[i](x)`\n```c\nf[0](a.b);\n```\n";
    cr_assert_str_eq(redacted(kept, false), kept);
    cr_assert_str_eq(redacted("See [the\nanswer](../solutions/04-x/x.c#f), then.\n", false),
                     "See the\nanswer (not in this copy), then.\n");
    cr_assert_str_eq(
        redacted("a\n```{literalinclude} ../solutions/04-x/x.c\n:language: c\n```\nb\n", false),
        "a\nb\n");
}

Test(editions, no_jumble_of_markdown_lets_a_debrief_through) {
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

Test(editions, the_students_course_file_means_the_same_to_both_readers) {
    put("course.ini",
        "[course]\ndevice = SIM\nseed = 5\n[criteria]\nSafety: 0.5\nspeed = 0\n"
        "[assignment lab 1]\nchapters = 1, 4\ndeadline = 2030-03-01 23:59 +0100\n"
        "[late]\npercent a day = 5\ngrace = 1 hour\n[extensions]\nstudent-01 = 1 day\n");
    char *arguments[] = {"handout", "--out", "x", "--course", "course.ini", "4", NULL};
    Edition edition;
    Text error = {0};
    cr_assert(edition_read(6, arguments, &edition, &error), "%s", text_chars(&error));
    put("given.ini", edition_course_file(&edition, false));
    Course given;
    cr_assert(course_file_read(syllabus_get()->root, "given.ini", &given, &error), "%s",
              text_chars(&error));
    cr_expect(!given.has_seed && given.extension_count == 0 && given.grace_seconds == 3600);
    cr_expect_eq(given.assignments[0].deadline, edition.course.assignments[0].deadline);
    cr_expect_eq(given.assignments[0].chapters.count, 1);
    const char *const files[] = {"given.ini", "course.ini"};
    for (int i = 0; i < 2; i++) {
        ScoringRules rules;
        cr_assert_eq(scoring_rules_parse(get(files[i]), &rules, &error), 0);
        cr_expect_str_eq(rules.device, "sim");
        cr_expect_arr_eq(rules.weights, ((double[]){1, 0.5, 1, 0}), sizeof rules.weights);
    }
}

static bool append_item(const Item *item, void *all) {
    size_t length;
    Text error = {0};
    char *bytes = unpack_read(item, 1 << 20, &length, &error);
    cr_assert_not_null(bytes, "%s", text_chars(&error));
    text_add_bytes(all, bytes, length);
    free(bytes);
    return true;
}

Test(editions, libarchive_reads_back_the_zip_that_submit_writes) {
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
