// workbook progress and workbook skip: where the learner stands, and setting a chapter aside.
#include <stdlib.h>
#include <string.h>

#include "grader/workbook/commands.h"
#include "grader/workbook/fingerprint.h"
#include "grader/workbook/place.h"
#include "grader/workbook/progress.h"
#include "grader/workbook/screen.h"

static void print_row(const ChapterFiles *chapter, const Progress *progress, bool is_next) {
    uint64_t file = fingerprint_contents(0, chapter->file);
    bool started = file != fingerprint_contents(0, chapter->skeleton);
    bool checked = strcmp(progress->score, "-") != 0;
    screen_print(is_next ? INK_BOLD : INK_PLAIN, "%s %-24s ", is_next ? ">" : " ", chapter->name);
    if (progress->state == STATE_FINISHED)
        screen_print(INK_GREEN, "finished");
    else if (progress->state == STATE_SKIPPED)
        screen_print(INK_YELLOW, "skipped ");
    else
        screen_print(started ? INK_YELLOW : INK_FAINT, started ? "started " : "not started");
    if (checked && started)
        screen_print(INK_PLAIN, "   %s", progress->score);
    if (checked && file != progress->file)
        screen_print(INK_FAINT, "   (edited since the last check)");
    screen_print(INK_PLAIN, "\n");
}

int command_progress(const char *root, const Request *request) {
    (void)request;
    StringList names = catalogue_list(root);
    char *next = progress_next(root, NULL);
    int code = EXIT_WELL, finished = 0;
    for (size_t i = 0; i < names.count; i++) {
        ChapterFiles chapter;
        Progress progress;
        if (!progress_load(root, names.items[i], &progress) ||
            !place_chapter(root, names.items[i], &chapter)) {
            code = EXIT_TROUBLE;
            continue;
        }
        print_row(&chapter, &progress, next != NULL && strcmp(next, chapter.name) == 0);
        finished += progress.state == STATE_FINISHED;
        catalogue_free(&chapter);
    }
    screen_print(INK_BOLD, "\n%d of %zu chapters finished.", finished, names.count);
    screen_print(INK_PLAIN, "%s%s\n", next != NULL ? " Next: chapters/" : "", next ? next : "");
    free(next);
    strings_free(&names);
    return code;
}

int command_skip(const ChapterFiles *chapter, const Request *request) {
    (void)request;
    Progress progress;
    if (!progress_load(chapter->root, chapter->name, &progress))
        return EXIT_TROUBLE;
    if (progress.state == STATE_FINISHED) {
        screen_print(INK_PLAIN, "%s is finished, so there is nothing to skip.\n", chapter->name);
        return EXIT_WELL;
    }
    progress.state = STATE_SKIPPED;
    if (!progress_save(chapter->root, chapter->name, &progress))
        return EXIT_TROUBLE;
    screen_print(INK_PLAIN,
                 "%s is set aside. It comes back when the rest are finished.\nmake "
                 "check in its folder works at any time.\n",
                 chapter->name);
    char *next = progress_next(chapter->root, chapter->name);
    if (next != NULL)
        screen_print(INK_PLAIN, "Next: chapters/%s\n", next);
    free(next);
    return EXIT_WELL;
}
