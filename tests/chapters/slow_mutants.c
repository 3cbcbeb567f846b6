// A seeded sample of every chapter's mutants. `workbook verify CHAPTER --mutants` grades them all.
#include <stdio.h>

#include "common/base/hash.h"
#include "common/base/random.h"
#include "grader/engine/mutation/mutation_test.h"
#include "tests/chapters/selftest_rows.h"
#include "tests/support/shell.h"

enum { ONE_IN = 24, MOST_ROWS = 1024 };

// By the name alone, so that a change to one statement leaves the rest of the sample as it is.
static bool is_sampled(const char *chapter, const Mutant *mutant) {
    Random random = {hash_string(hash_string(MUTATION_SEED, chapter), mutant->name)};
    return random_between(&random, 1, ONE_IN) == 1;
}

// A chapter that does not open has no rows, and fails in test_mutant_records.c.
static void add_rows(const char *name, SelftestRow *rows, size_t *count) {
    ChapterFiles chapter;
    MutationTest test;
    Text error = {0};
    if (catalogue_find(".", name, &chapter, &error)) {
        mutation_test_open(&test, &chapter, &error);
        for (size_t i = 0; i < test.mutants.count && *count < MOST_ROWS; i++) {
            if (!is_sampled(name, &test.mutants.items[i]))
                continue;
            SelftestRow *row = &rows[(*count)++];
            snprintf(row->chapter, sizeof row->chapter, "%s", name);
            snprintf(row->selftest, sizeof row->selftest, "%s", test.mutants.items[i].name);
        }
        mutation_test_close(&test);
        catalogue_free(&chapter);
    }
    text_free(&error);
}

ParameterizedTestParameters(mutant, is_caught_unless_recorded_as_harmless) {
    static SelftestRow rows[MOST_ROWS];
    size_t count = 0;
    StringList chapters = catalogue_list(".");
    for (size_t i = 0; i < chapters.count; i++)
        add_rows(chapters.items[i], rows, &count);
    strings_free(&chapters);
    return cr_make_param_array(SelftestRow, rows, count);
}

ParameterizedTest(SelftestRow *row, mutant, is_caught_unless_recorded_as_harmless) {
    ChapterFiles chapter;
    MutationTest test;
    Text why = {0};
    cr_assert(catalogue_find(".", row->chapter, &chapter, &why), "%s", text_chars(&why));
    if (chapter.cuda)
        shell_need_nvcc();
    cr_assert(mutation_test_open(&test, &chapter, &why), "%s", text_chars(&why));
    const Mutant *mutant = mutants_find(&test.mutants, row->selftest);
    cr_assert_not_null(mutant);
    MutantOutcome outcome = mutation_test_grade(&test, mutant, &why);
    cr_assert(mutation_test_accepts(&test, mutant, outcome),
              "%s%s\nSee `workbook verify %s --mutants %s`.", mutant->diff,
              outcome == MUTANT_SURVIVED ? "It survived." : text_chars(&why), row->chapter,
              mutant->name);
    text_free(&why);
    mutation_test_close(&test);
    catalogue_free(&chapter);
}
