// Is speed graded fairly on a busy machine? With busy loops beside it, this grades chapter 04's
// solution many times, in turns with answers that are serial in effect and answers that do more
// work. It fails if any of them gets an unfair result, or if over a tenth are not graded.
// Usage: fairness GRADINGS BUSY_LOOPS
#include <math.h>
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
#include "grader/engine/report/report.h"
#include "tests/bench/fairness/answers.h"

enum { MOST_BUSY_LOOPS = 64 };

typedef enum { FULL_POINTS, SOME_POINTS, NO_POINTS, NOT_GRADED, RESULTS } Result;

typedef struct {
    const char *name;
    AnswerWriter *write;
    Result best, worst; // The range of fair results.
    int counts[RESULTS];
    int unfair;
    double least_ratio, most_ratio, most_speed_up; // Of the times that the reports showed.
} Tally;

static Result result_of(const Verdict *verdict) {
    const CriterionResult *speed = &verdict->criteria[CRITERION_SPEED];
    if (speed->outcome == OUTCOME_PASS)
        return FULL_POINTS;
    if (speed->outcome == OUTCOME_PARTIAL)
        return SOME_POINTS;
    return speed->outcome == OUTCOME_FAIL ? NO_POINTS : NOT_GRADED;
}

static void add_times(Tally *tally, const Timing *timing) {
    if (tally->least_ratio == 0 || timing->ratio < tally->least_ratio)
        tally->least_ratio = timing->ratio;
    tally->most_ratio = fmax(tally->most_ratio, timing->ratio);
    tally->most_speed_up = fmax(tally->most_speed_up, timing->plain_seconds / timing->seconds);
}

static void print_report(const Tally *tally, const Verdict *verdict) {
    Text report = {0};
    report_write(&report, verdict, false);
    fprintf(stderr, "Unfair or not graded, for %s:\n%s\n", tally->name, text_chars(&report));
    text_free(&report);
}

static void grade_once(Tally *tally, const ChapterFiles *chapter, const char *file) {
    Verdict verdict = grade(chapter, file, &(GradeOptions){.seed = grade_draw_seed()});
    Result result = result_of(&verdict);
    bool is_fair = result >= tally->best && result <= tally->worst;
    tally->counts[result]++;
    tally->unfair += !is_fair && result != NOT_GRADED;
    if (verdict.timing.known)
        add_times(tally, &verdict.timing);
    if (!is_fair)
        print_report(tally, &verdict);
    verdict_free(&verdict);
}

// Returns whether every result was fair, and enough were graded.
static bool print_tallies(const Tally *tallies, size_t count, int gradings) {
    bool passed = true;
    printf("%-20s %11s %11s %9s %10s   %-12s   %s\n", "", "full points", "some points", "no points",
           "not graded", "time ratios", "largest speed-up");
    for (const Tally *tally = tallies; tally < tallies + count; tally++) {
        printf("%-20s %11d %11d %9d %10d   %.2f to %.2f   %.2f\n", tally->name,
               tally->counts[FULL_POINTS], tally->counts[SOME_POINTS], tally->counts[NO_POINTS],
               tally->counts[NOT_GRADED], tally->least_ratio, tally->most_ratio,
               tally->most_speed_up);
        passed = passed && tally->unfair == 0 && tally->counts[NOT_GRADED] <= gradings / 10;
    }
    return passed;
}

static bool grade_all(const ChapterFiles *chapter, const char *file, int gradings) {
    Tally tallies[] = {
        {"the solution", answer_solution, .best = FULL_POINTS, .worst = FULL_POINTS},
        {"serial in effect", answer_serial, .best = NO_POINTS, .worst = NO_POINTS},
        {"1.6 times the work", answer_slower, .best = SOME_POINTS, .worst = NO_POINTS},
    };
    char *solution = file_read(chapter->solution, SOURCE_LIMIT_BYTES, NULL);
    for (int number = 0; number < gradings; number++) {
        for (size_t i = 0; i < COUNT_OF(tallies); i++) {
            char *source = tallies[i].write(solution, number);
            file_write(file, source, strlen(source));
            free(source);
            grade_once(&tallies[i], chapter, file);
        }
    }
    free(solution);
    return print_tallies(tallies, COUNT_OF(tallies), gradings);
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
    int gradings = argument_count == 3 ? atoi(arguments[1]) : 0;
    int busy_loops = argument_count == 3 ? atoi(arguments[2]) : 0;
    if (gradings < 1 || busy_loops < 0 || busy_loops > MOST_BUSY_LOOPS) {
        fprintf(stderr, "Usage: fairness GRADINGS BUSY_LOOPS (0 to %d)\n", MOST_BUSY_LOOPS);
        return 2;
    }
    ChapterFiles chapter;
    Text error = {0};
    char *folder = folder_make_scratch();
    if (folder == NULL || !catalogue_find(".", "04-reduction", &chapter, &error)) {
        fprintf(stderr, "fairness: cannot start: %s\n", text_chars(&error));
        return 2;
    }
    char *file = text_format("%s/reduction.c", folder);
    pid_t busy[MOST_BUSY_LOOPS];
    for (int i = 0; i < busy_loops; i++)
        busy[i] = start_busy_loop();
    bool passed = grade_all(&chapter, file, gradings);
    for (int i = 0; i < busy_loops; i++)
        if (busy[i] > 0 && kill(busy[i], SIGKILL) == 0)
            waitpid(busy[i], NULL, 0);
    folder_remove(folder);
    free(file);
    free(folder);
    catalogue_free(&chapter);
    return !passed;
}
