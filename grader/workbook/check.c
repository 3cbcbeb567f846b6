// workbook check: grades a file, or repeats the last report if nothing has changed since.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/course/scoring_rules.h"
#include "grader/engine/grade.h"
#include "grader/engine/report/report.h"
#include "grader/workbook/commands.h"
#include "grader/workbook/fingerprint.h"
#include "grader/workbook/memo.h"
#include "grader/workbook/place.h"
#include "grader/workbook/screen.h"

static void show_waiting(const char *words) {
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%-12s\r", words);
}

// Returns whether the result is worth remembering.
static bool grade_into(Memo *memo, const ChapterFiles *chapter, const char *file,
                       const GradeOptions *options) {
    show_waiting("checking...");
    Verdict verdict = grade(chapter, file, options);
    show_waiting("");
    Text score = {0};
    score_write(&score, &verdict.score);
    snprintf(memo->score, sizeof memo->score, "%s", text_chars(&score));
    text_free(&score);
    memo->exit_code = verdict_exit_code(&verdict);
    memo->finished = verdict_finished(&verdict) && score_graded(&verdict.score) > 0;
    report_write(&memo->report, &verdict, report_wants_colour(stdout));
    bool lasting = verdict.cause != CAUSE_GRADER && !verdict.not_started && verdict.source != NULL;
    verdict_free(&verdict);
    return lasting;
}

static bool nothing_was_graded(const Memo *memo) {
    return text_starts_with(memo->score, "0/0,");
}

static void record(const ChapterFiles *chapter, const Memo *memo, uint64_t file_print) {
    Progress progress;
    if (!progress_load(chapter->root, chapter->name, &progress))
        return;
    if (memo->finished)
        progress.state = STATE_FINISHED;
    else if (progress.state == STATE_FINISHED && !nothing_was_graded(memo))
        progress.state = STATE_OPEN;
    progress.file = file_print;
    memcpy(progress.score, memo->score, sizeof progress.score);
    progress_save(chapter->root, chapter->name, &progress);
}

// The score stays the last line, so the way on goes above it.
static void print_with_next(const ChapterFiles *chapter, const Text *report) {
    const char *text = text_chars(report);
    size_t last_line = report->length == 0 ? 0 : report->length - 1;
    while (last_line > 0 && text[last_line - 1] != '\n')
        last_line--;
    fwrite(text, 1, last_line, stdout);
    char *next = progress_next(chapter->root, chapter->name);
    if (next != NULL)
        screen_print(INK_PLAIN, "Next: chapters/%s, with its lesson in book/%s.md\n", next, next);
    else
        screen_print(INK_GREEN, "That was the last one: every chapter is finished.\n");
    fputs(text + last_line, stdout);
    free(next);
}

int command_check(const ChapterFiles *chapter, const Request *request) {
    GradeOptions options = {.seed = request->has_seed ? request->seed : grade_draw_seed(),
                            .device = request->device};
    ScoringRules rules;
    Text error = {0};
    if (!scoring_rules_apply(chapter->root, &rules, &options, &error)) {
        screen_trouble("%s", text_chars(&error));
        text_free(&error);
        return EXIT_TROUBLE;
    }
    const char *named = request_word(request, 1);
    const char *file = named != NULL ? named : screen_path(chapter->file);
    bool is_own =
        (named == NULL || file_is_same(named, chapter->file)) && !place_is_installed(chapter->root);
    bool colour = report_wants_colour(stdout);
    uint64_t file_print = fingerprint_contents(0, file);
    uint64_t key = memo_key(chapter, file, request->device, colour);

    Memo memo = {0};
    if (!request->fresh && !request->has_seed && memo_load(chapter, key, &memo))
        fputs("Unchanged, so this is the last report. To grade afresh: make check FRESH=1\n",
              stderr);
    else if (grade_into(&memo, chapter, file, &options) && !request->has_seed &&
             key == memo_key(chapter, file, request->device, colour)) // It was not saved meanwhile.
        memo_save(chapter, key, &memo);

    if (is_own)
        record(chapter, &memo, file_print);
    if (is_own && memo.finished)
        print_with_next(chapter, &memo.report);
    else
        fputs(text_chars(&memo.report), stdout);
    text_free(&memo.report);
    return memo.exit_code;
}
