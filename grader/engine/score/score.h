// The one rule that turns a file's results into points, at home and in a class.
// Results are kept in the chapter's own points, and a course's weights are applied afterwards. So
// a stored verdict can be weighted again without grading the file again.
#pragma once

#include <stdbool.h>

#include "common/base/text.h"
#include "grader/check/criterion.h"

enum { CHAPTER_POINTS = 10 };

typedef enum {
    OUTCOME_ABSENT, // The chapter has no such criterion.
    OUTCOME_PASS,
    OUTCOME_PARTIAL, // Some of the points: for speed, or for some of the functions.
    OUTCOME_FAIL,
    OUTCOME_WAITING,    // No points, because an earlier criterion failed.
    OUTCOME_NOT_GRADED, // Neither earned nor lost.
} Outcome;

// In the chapter's own points, before any weight.
typedef struct {
    Outcome outcome;
    double points;
    double earned;
    char *summary;     // May be NULL.
    double not_graded; // The share of the functions that were not graded, where others were.
    bool is_met;       // Its checks passed, whether or not that earned points. It is not stored.
} CriterionResult;

// The points of a criterion that were neither earned nor lost.
double criterion_not_graded(const CriterionResult *result);

// Out of CHAPTER_POINTS, with each number rounded to a hundredth.
typedef struct {
    double earned;
    double not_graded;
    double criterion_points[CRITERIA];
    double criterion_earned[CRITERIA];
} Score;

// Multiplies each criterion by its weight, then scales the total back to CHAPTER_POINTS.
// `weights` may be NULL, for all ones. If no criterion has points, nothing is graded.
Score score_weigh(const CriterionResult criteria[CRITERIA], const double *weights);

// The points that could be earned: CHAPTER_POINTS less those that were not graded.
double score_graded(const Score *score);

// Rounds to a hundredth.
double score_round(double points);

// Adds "7/10", or "7/7, 3 not graded".
void score_write(Text *text, const Score *score);
