#include "tests/chapters/proofs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/engine/selftest/chapter_selftest.h"

enum { MOST_ROWS = 4096 };

static void add_rows(const char *name, ProofFilter *wanted, ProofRow *rows, size_t *count) {
    ChapterFiles chapter;
    Text error = {0};
    if (!catalogue_find(".", name, &chapter, &error)) {
        fprintf(stderr, "%s\n", text_chars(&error));
        exit(1);
    }
    StringList proofs = selftest_list(&chapter);
    for (size_t i = 0; i < proofs.count && *count < MOST_ROWS; i++) {
        if (wanted(chapter.cuda, proofs.items[i])) {
            ProofRow *row = &rows[(*count)++];
            snprintf(row->chapter, sizeof row->chapter, "%s", name);
            snprintf(row->proof, sizeof row->proof, "%s", proofs.items[i]);
        }
    }
    strings_free(&proofs);
    catalogue_free(&chapter);
}

struct criterion_test_params proofs_where(ProofFilter *wanted) {
    static ProofRow rows[MOST_ROWS];
    size_t count = 0;
    StringList chapters = catalogue_list(".");
    for (size_t i = 0; i < chapters.count; i++)
        add_rows(chapters.items[i], wanted, rows, &count);
    strings_free(&chapters);
    return cr_make_param_array(ProofRow, rows, count);
}

bool proofs_is_quick(bool cuda, const char *proof) {
    return strcmp(proof, "files") == 0 || strcmp(proof, "solution") == 0 ||
           (!cuda && strcmp(proof, "skeleton") == 0);
}

void proofs_assert(const ProofRow *row) {
    ChapterFiles chapter;
    Text why = {0};
    cr_assert(catalogue_find(".", row->chapter, &chapter, &why), "%s", text_chars(&why));
    GradeOptions options = {.seed = 48211, .device = "sim"};
    SelftestResult result = selftest_run(&chapter, row->proof, &options, &why);
    if (result == SELFTEST_SKIPPED)
        cr_skip_test("%s, %s: %s", row->chapter, row->proof, text_chars(&why));
    cr_assert_eq(result, SELFTEST_PASSED, "%s, %s:\n%s", row->chapter, row->proof,
                 text_chars(&why));
    text_free(&why);
    catalogue_free(&chapter);
}
