#include "grader/engine/score/score.h"

#include <math.h>

double score_round(double points) {
    return round(points * 100) / 100;
}

double criterion_not_graded(const CriterionResult *result) {
    return result->outcome == OUTCOME_NOT_GRADED ? result->points - result->earned
                                                 : result->not_graded;
}

static double weight_of(const double *weights, int criterion) {
    return weights != NULL ? weights[criterion] : 1;
}

Score score_weigh(const CriterionResult criteria[CRITERIA], const double *weights) {
    double total = 0;
    for (int i = 0; i < CRITERIA; i++)
        total += weight_of(weights, i) * criteria[i].points;
    if (total == 0)
        return (Score){.not_graded = CHAPTER_POINTS};
    Score score = {0};
    for (int i = 0; i < CRITERIA; i++) {
        double scale = weight_of(weights, i) * CHAPTER_POINTS / total;
        score.criterion_points[i] = score_round(scale * criteria[i].points);
        score.criterion_earned[i] = score_round(scale * criteria[i].earned);
        score.earned += scale * criteria[i].earned;
        score.not_graded += scale * criterion_not_graded(&criteria[i]);
    }
    score.earned = score_round(score.earned);
    score.not_graded = score_round(score.not_graded);
    return score;
}

double score_graded(const Score *score) {
    return score_round(CHAPTER_POINTS - score->not_graded);
}

void score_write(Text *text, const Score *score) {
    text_add(text, "%g/%g", score->earned, score_graded(score));
    if (score->not_graded > 0)
        text_add(text, ", %g not graded", score->not_graded);
}
