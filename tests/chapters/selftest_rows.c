#include "tests/chapters/selftest_rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/engine/selftest/chapter_selftest.h"
#include "tests/support/shell.h"

enum { MOST_ROWS = 4096 };

static void add_rows(const char *name, SelftestFilter *wanted, SelftestRow *rows, size_t *count) {
    ChapterFiles chapter;
    Text error = {0};
    if (!catalogue_find(".", name, &chapter, &error)) {
        fprintf(stderr, "%s\n", text_chars(&error));
        exit(1);
    }
    StringList names = selftest_list(&chapter);
    for (size_t i = 0; i < names.count && *count < MOST_ROWS; i++) {
        if (wanted(chapter.cuda, names.items[i])) {
            SelftestRow *row = &rows[(*count)++];
            snprintf(row->chapter, sizeof row->chapter, "%s", name);
            snprintf(row->selftest, sizeof row->selftest, "%s", names.items[i]);
        }
    }
    strings_free(&names);
    catalogue_free(&chapter);
}

struct criterion_test_params selftest_rows(SelftestFilter *wanted) {
    static SelftestRow rows[MOST_ROWS];
    size_t count = 0;
    StringList chapters = catalogue_list(".");
    for (size_t i = 0; i < chapters.count; i++)
        add_rows(chapters.items[i], wanted, rows, &count);
    strings_free(&chapters);
    return cr_make_param_array(SelftestRow, rows, count);
}

bool selftest_is_quick(bool cuda, const char *selftest) {
    return strcmp(selftest, "files") == 0 || strcmp(selftest, "solution") == 0 ||
           (!cuda && strcmp(selftest, "skeleton") == 0);
}

void selftest_assert(const SelftestRow *row) {
    ChapterFiles chapter;
    Text why = {0};
    cr_assert(catalogue_find(".", row->chapter, &chapter, &why), "%s", text_chars(&why));
    if (chapter.cuda && strcmp(row->selftest, "files") != 0)
        shell_need_nvcc();
    GradeOptions options = {.seed = 48211, .device = "sim"};
    SelftestResult result = selftest_run(&chapter, row->selftest, &options, &why);
    cr_assert_eq(result, SELFTEST_PASSED, "%s, %s:\n%s", row->chapter, row->selftest,
                 text_chars(&why));
    text_free(&why);
    catalogue_free(&chapter);
}
