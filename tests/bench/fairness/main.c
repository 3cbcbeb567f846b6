// Is speed graded fairly on a busy machine? With a busy loop beside it, this grades chapter 04's
// solution many times, and then a version that does 1.6 times the work, with teams of many sizes.
// Usage: fairness [GRADINGS]
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/engine/grade.h"

// Integrates once for the answer, and again with 0.6 of the steps for nothing.
static const char slower_format[] = "#include <omp.h>\n"
                                    "#define integrate_pi integrate_once\n"
                                    "%s"
                                    "#undef integrate_pi\n"
                                    "volatile double wasted;\n"
                                    "double integrate_pi(long steps) {\n"
                                    "    if (steps > 100000 && %d > 0)\n"
                                    "        omp_set_num_threads(%d);\n"
                                    "    wasted = integrate_once(steps * 6 / 10 + 1);\n"
                                    "    return integrate_once(steps);\n"
                                    "}\n";

typedef struct {
    int full, lost, not_graded;
    double least_ratio, most_ratio;
} Tally;

static void count(Tally *tally, const ChapterFiles *chapter, const char *file) {
    Verdict verdict = grade(chapter, file, &(GradeOptions){.seed = grade_draw_seed()});
    Outcome outcome = verdict.criteria[CRITERION_SPEED].outcome;
    double ratio = verdict.timing.ratio;
    tally->full += outcome == OUTCOME_PASS;
    tally->lost += outcome == OUTCOME_PARTIAL || outcome == OUTCOME_FAIL;
    tally->not_graded += outcome == OUTCOME_NOT_GRADED || outcome == OUTCOME_WAITING;
    if (verdict.timing.known && (tally->least_ratio == 0 || ratio < tally->least_ratio))
        tally->least_ratio = ratio;
    if (ratio > tally->most_ratio)
        tally->most_ratio = ratio;
    verdict_free(&verdict);
}

static void print_tally(const char *name, const Tally *tally) {
    printf("%-20s %11d %11d %10d   %.2f to %.2f\n", name, tally->full, tally->lost,
           tally->not_graded, tally->least_ratio, tally->most_ratio);
}

static pid_t start_busy_loop(void) {
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (volatile int on = 1; on;)
            continue;
    }
    return child;
}

int main(int argument_count, char **arguments) {
    static const int teams[] = {0, 3, 16, 64}; // 0 leaves the team as the grader sets it.
    int gradings = argument_count > 1 ? atoi(arguments[1]) : 200;
    ChapterFiles chapter;
    Text error = {0};
    char *folder = folder_make_scratch();
    if (folder == NULL || !catalogue_find(".", "04-reduction", &chapter, &error)) {
        fprintf(stderr, "fairness: cannot start: %s\n", text_chars(&error));
        return 2;
    }
    char *slower = text_format("%s/slower.c", folder);
    char *solution = file_read(chapter.solution, SOURCE_LIMIT_BYTES, NULL);
    Tally same = {0}, slow = {0};
    pid_t busy = start_busy_loop();
    for (int i = 0; i < gradings; i++) {
        int team = teams[i % COUNT_OF(teams)];
        char *source = text_format(slower_format, solution, team, team);
        file_write(slower, source, strlen(source));
        free(source);
        count(&same, &chapter, chapter.solution);
        count(&slow, &chapter, slower);
    }
    if (busy > 0 && kill(busy, SIGKILL) == 0)
        waitpid(busy, NULL, 0);
    printf("%-20s %11s %11s %10s   %s\n", "", "full points", "lost points", "not graded", "ratios");
    print_tally("the solution", &same);
    print_tally("1.6 times the work", &slow);
    folder_remove(folder);
    free(solution);
    free(slower);
    free(folder);
    catalogue_free(&chapter);
    return same.lost > 0 || slow.full > 0 || same.not_graded + slow.not_graded > gradings / 10;
}
