// Follows book/appendix-term.md as a reader would, with the real programs. A fenced block is one
// of:
//
//   commands  if it is marked sh
//   a file    if the paragraph above says "Save this as `PATH`", or adds rows "to `results/NAME`"
//   output    otherwise. Its text must appear, in order, in what the last commands printed
#include <criterion/criterion.h>
#include <stdlib.h>

#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

TestSuite(manual, .init = fixture_open, .fini = fixture_close, .timeout = 600);

typedef struct {
    const char *paragraph, *language, *text;
} Block;

// Finds the next fenced block, and moves `*at` past it. Cuts the page into strings as it goes.
static bool next_block(char **at, Block *block) {
    char *fence = strstr(*at, "\n\n```");
    if (fence == NULL)
        return false;
    *fence = '\0';
    block->paragraph = *at;
    for (const char *gap; (gap = strstr(block->paragraph, "\n\n")) != NULL;)
        block->paragraph = gap + 2;
    *at = fence + strlen("\n\n```");
    block->language = strsep(at, "\n");
    block->text = *at;
    char *end = strstr(*at, "```");
    cr_assert_not_null(end);
    *end = '\0';
    *at = end + strlen("```");
    return true;
}

// The path in backquotes after these words, or NULL if the paragraph lacks them.
static const char *path_after(const Block *block, const char *words) {
    const char *found = strstr(block->paragraph, words);
    if (found == NULL)
        return NULL;
    const char *path = strchr(found, '`') + 1;
    return text_format("%.*s", (int)strcspn(path, "`"), path);
}

// "..." stands for any text, and other lines may come between the block's.
static void expect_output(const Block *block) {
    const char *output = get("output.txt"), *at = output;
    for (const char *rest = block->text; *rest != '\0';) {
        size_t length = strcspn(rest, "\n");
        const char *dots = memmem(rest, length, "...", 3);
        length = dots != NULL ? (size_t)(dots - rest) : length;
        const char *piece = text_format("%.*s", (int)length, rest);
        at = strstr(at, piece);
        cr_assert_not_null(at, "expected \"%s\", got:\n%s", piece, output);
        at += length;
        rest += length + (dots != NULL ? strlen("...") : 1);
    }
}

Test(manual, the_term_goes_as_the_page_says) {
    if (!can_grade_cuda())
        cr_skip_test("there is no nvcc");
    // Each block has a shell of its own, so the page's `export` would not last.
    setenv("PATH", text_format("%s/build/bin:%s", exercises->root, getenv("PATH")), 1);
    char *at = text_copy(get(text_format("%s/book/appendix-term.md", exercises->root)));
    for (Block block; next_block(&at, &block);) {
        const char *new_file = path_after(&block, "Save this as");
        const char *old_file = path_after(&block, " to `results/");
        if (strcmp(block.language, "sh") == 0)
            assert_shell("%s", block.text);
        else if (new_file != NULL)
            put(new_file, block.text);
        else if (old_file != NULL)
            put(old_file, text_format("%s%s", get(old_file), block.text));
        else
            expect_output(&block);
    }
    assert_has(get("results/history.csv"), ",student-02,41-stencil,10,0,regraded");
}
