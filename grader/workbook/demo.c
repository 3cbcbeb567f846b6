// workbook demo: really grades the wrong answers that tests/demo.txt names, then the right ones.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/engine/report/report.h"
#include "grader/engine/selftest/chapter_selftest.h"
#include "grader/workbook/commands.h"
#include "grader/workbook/lines.h"
#include "grader/workbook/place.h"
#include "grader/workbook/progress.h"
#include "grader/workbook/screen.h"

// Returns whether the grader itself did its job.
static bool show_report(const ChapterFiles *chapter, const char *file) {
    Verdict verdict = grade(chapter, file, &(GradeOptions){.seed = grade_draw_seed()});
    // The file is about to go, so name it as a learner's would be named.
    free(verdict.file);
    verdict.file = text_copy(chapter->file_name);
    free(verdict.repeat);
    verdict.repeat = NULL;
    Text report = {0};
    report_write(&report, &verdict, report_wants_colour(stdout));
    fputs(text_chars(&report), stdout);
    text_free(&report);
    bool sound = verdict.cause != CAUSE_GRADER;
    verdict_free(&verdict);
    return sound;
}

static bool show_pair(const ChapterFiles *chapter, const char *patch, const char *story,
                      const char *scratch) {
    const char *language = chapter->cuda ? "CUDA" : "OpenMP";
    char *file = text_format("%s/%s", scratch, chapter->file_name);
    Text why = {0};
    bool shown = selftest_apply_patch(chapter, patch, file, &why);
    if (shown) {
        screen_print(INK_BOLD, "== %s, a wrong answer: %s\n\n", language, story);
        shown = show_report(chapter, file);
        screen_print(INK_BOLD, "\n== %s, the same file put right\n\n", language);
        shown &= show_report(chapter, chapter->solution);
        putchar('\n');
    } else {
        screen_trouble("%s", text_chars(&why));
    }
    text_free(&why);
    free(file);
    return shown;
}

static bool show_row(const char *root, const char *row, const char *scratch) {
    char name[128], patch[128];
    int story = 0;
    if (row[0] == '#' || sscanf(row, "%127s %127s %n", name, patch, &story) != 2)
        return true;
    ChapterFiles chapter;
    if (!place_chapter(root, name, &chapter))
        return false;
    bool shown = show_pair(&chapter, patch, row + story, scratch);
    catalogue_free(&chapter);
    return shown;
}

static void print_start(const char *root) {
    char *next = progress_next(root, NULL);
    if (place_is_installed(root))
        screen_print(INK_BOLD, "Your turn. Start a workbook with: workbook init FOLDER\n");
    else if (next != NULL)
        screen_print(INK_BOLD,
                     "Your turn. Read book/%s.md, then:\n    cd chapters/%s\n    make check\n",
                     next, next);
    free(next);
}

int command_demo(const char *root, const Request *request) {
    (void)request;
    char *scratch = folder_make_scratch();
    if (scratch == NULL)
        return screen_trouble("cannot create a folder under TMPDIR: %s", strerror(errno));
    char *list = text_format("%s/tests/demo.txt", root);
    StringList rows;
    if (!lines_read(list, &rows))
        puts("This copy comes without solutions, so it has no sample answers to grade.");
    bool shown = true;
    for (size_t i = 0; i < rows.count; i++)
        shown &= show_row(root, rows.items[i], scratch);
    print_start(root);
    strings_free(&rows);
    free(list);
    folder_remove(scratch);
    free(scratch);
    return shown ? EXIT_WELL : EXIT_TROUBLE;
}
