// What can be said about each chapter's harmless.txt without grading anything.
#include <criterion/criterion.h>

#include "grader/engine/mutation/mutation_test.h"

static void expect_current_records(const ChapterFiles *chapter) {
    MutationTest test;
    Text error = {0};
    cr_expect(mutation_test_open(&test, chapter, &error), "%s", text_chars(&error));
    for (size_t i = 0; i < test.records.count; i++)
        cr_expect(!mutation_test_is_stale(&test, &test.records.items[i]),
                  "The solution has no mutant %s. See `workbook verify %s --survivors`.",
                  test.records.items[i].mutant, chapter->name);
    text_free(&error);
    mutation_test_close(&test);
}

Test(mutant, each_record_names_a_mutant_of_the_present_solution) {
    StringList names = catalogue_list(".");
    cr_assert_gt(names.count, 0);
    for (size_t i = 0; i < names.count; i++) {
        ChapterFiles chapter;
        Text error = {0};
        cr_assert(catalogue_find(".", names.items[i], &chapter, &error), "%s", text_chars(&error));
        expect_current_records(&chapter);
        catalogue_free(&chapter);
    }
    strings_free(&names);
}
