#include "grader/class/score.h"

#include <math.h>
#include <string.h>

#include "grader/class/json.h"

enum { SECONDS_A_DAY = 86400 };

static json_t *criterion_of(const json_t *record, int criterion) {
    size_t i;
    json_t *each;
    json_array_foreach(json_object_get(record, "criteria"), i, each)
        if (strcmp(field_text(each, "name"), criterion_names[criterion]) == 0)
            return each;
    return NULL;
}

Score score_of(const json_t *record, const Course *course) {
    CriterionResult results[CRITERIA];
    for (int i = 0; i < CRITERIA; i++) {
        const json_t *criterion = criterion_of(record, i);
        bool graded = strcmp(field_text(criterion, "outcome"), "not graded") != 0;
        results[i] = (CriterionResult){.outcome = graded ? OUTCOME_PASS : OUTCOME_NOT_GRADED,
                                       .points = field_number(criterion, "points"),
                                       .earned = field_number(criterion, "earned")};
    }
    return score_weigh(results, course->scoring.weights);
}

static void rewrite_last_line(json_t *record, const Score *score) {
    const char *report = field_text(record, "report"), *line = strstr(report, "score: ");
    for (const char *later = line; later != NULL; later = strstr(later + 1, "score: "))
        line = later;
    Text text = {0};
    text_add(&text, "%.*sscore: %g/%g", (int)(line ? (size_t)(line - report) : strlen(report)),
             report, score->earned, CHAPTER_POINTS - score->not_graded);
    if (score->not_graded > 0)
        text_add(&text, ", %g not graded", score->not_graded);
    text_add(&text, "\n");
    field_set_text(record, "report", text.chars);
    text_free(&text);
}

void score_apply(json_t *record, const Course *course) {
    Score score = score_of(record, course);
    json_object_set_new(record, "earned", json_real(score.earned));
    json_object_set_new(record, "not_graded", json_real(score.not_graded));
    for (int i = 0; i < CRITERIA; i++) {
        json_t *criterion = criterion_of(record, i);
        json_object_set_new(criterion, "points", json_real(score.criterion_points[i]));
        json_object_set_new(criterion, "earned", json_real(score.criterion_earned[i]));
    }
    rewrite_last_line(record, &score);
}

int score_days_late(const Course *course, time_t deadline, time_t submitted_at) {
    // Deadlines are given to the minute, and 23:59 lasts until midnight.
    time_t over = submitted_at - (deadline - deadline % 60 + 59);
    return over <= course->grace_seconds ? 0 : (int)((over + SECONDS_A_DAY - 1) / SECONDS_A_DAY);
}

double score_late_percent(const Course *course, int days_late) {
    return fmin(days_late * course->late_percent_a_day, course->late_percent_most);
}
