// workbook bench: grades each reference solution as if a learner had handed it in.
#include <stdio.h>

#include "common/base/file.h"
#include "grader/engine/grade.h"
#include "grader/engine/report/report.h"
#include "grader/engine/system/usage.h"
#include "grader/workbook/cli/commands.h"
#include "grader/workbook/cli/screen.h"
#include "grader/workbook/state/location.h"

static void print_row(const Verdict *verdict, double seconds) {
    Text score = {0};
    score_write(&score, &verdict->score);
    const Timing *timing = &verdict->timing;
    screen_print(STYLE_PLAIN, "%-22s %-18s %6.1f s  %-16s", verdict->chapter, text_chars(&score),
                 seconds, verdict->device != NULL ? verdict->device : "-");
    if (timing->known)
        printf(" %9.3g ms %6.2fx %7.1fx  %.4g %s%s", timing->seconds * 1e3, timing->ratio,
               timing->plain_ratio, timing->rate, timing->unit,
               timing->modelled ? " (modelled)" : "");
    putchar('\n');
    text_free(&score);
}

// Returns whether nothing failed.
static bool bench_chapter(const char *root, const char *name, const Request *request) {
    ChapterFiles chapter;
    if (!location_find_chapter(root, name, &chapter))
        return false;
    if (!file_exists(chapter.solution)) {
        screen_print(STYLE_PLAIN, "%-22s this copy has no solution to time\n", chapter.name);
        catalogue_free(&chapter);
        return true;
    }
    GradeOptions options = {.seed = grade_draw_seed(), .device = request->device};
    Text ignored = {0}; // The verdict reports any failure again.
    grade_prepare(&chapter, &options, &ignored);
    text_free(&ignored);
    double start = usage_now_seconds();
    Verdict verdict = grade(&chapter, chapter.solution, &options);
    print_row(&verdict, usage_now_seconds() - start);
    bool well = verdict_finished(&verdict);
    verdict_free(&verdict);
    catalogue_free(&chapter);
    return well;
}

int command_bench(const char *root, const Request *request) {
    StringList all = catalogue_list(root);
    const StringList *names = request->words.count > 0 ? &request->words : &all;
    screen_print(STYLE_BOLD, "%-22s %-18s %8s  %-16s %12s %7s %8s  %s\n", "solution", "score",
                 "verdict", "device", "time", "ratio", "plain", "rate");
    bool well = true;
    for (size_t i = 0; i < names->count; i++)
        well &= bench_chapter(root, names->items[i], request);
    puts("verdict: how long grading took. ratio, plain: its time, and the plain version's, over "
         "the reference's.");
    strings_free(&all);
    return well ? EXIT_OK : EXIT_WORK_TO_DO;
}
