#include "grader/engine/score/functions.h"

#include <stdlib.h>

#include "common/base/memory.h"

Verdict function_verdict_begin(const Verdict *file, bool is_timed) {
    Verdict verdict = {0};
    for (int i = 0; i < CRITERIA; i++) {
        const CriterionResult *result = &file->criteria[i];
        verdict.criteria[i] = *result;
        verdict.criteria[i].summary = result->summary != NULL ? text_copy(result->summary) : NULL;
    }
    if (!is_timed)
        verdict.criteria[CRITERION_SPEED].outcome = OUTCOME_ABSENT;
    return verdict;
}

// A check may fail a criterion in any case, and a failure must cost points.
static bool shares_in(const GradedFunction *function, Criterion criterion) {
    return function->has_cases[criterion] || verdict_failed(&function->verdict, criterion);
}

// Of several functions' results, the one with the highest rank speaks for the criterion.
static int rank(const CriterionResult *result) {
    static const int ranks[] = {[OUTCOME_PASS] = 1,
                                [OUTCOME_NOT_GRADED] = 2,
                                [OUTCOME_WAITING] = 3,
                                [OUTCOME_PARTIAL] = 4,
                                [OUTCOME_FAIL] = 5};
    return ranks[result->outcome];
}

// Adds the criterion's share, after weighting, to the function's own line.
static void add_share(FunctionResult *line, const CriterionResult *result, double share) {
    line->points += share * (1 - criterion_not_graded(result) / result->points);
    line->earned += share * result->earned / result->points;
}

// Of two equal results for speed, the summary must be that of the time that the report shows.
static bool is_worse(const Verdict *verdict, const Verdict *other, Criterion criterion) {
    int difference = rank(&verdict->criteria[criterion]) - rank(&other->criteria[criterion]);
    return difference > 0 || (difference == 0 && criterion == CRITERION_SPEED &&
                              verdict->timing.ratio > other->timing.ratio);
}

static void join_criterion(Verdict *file, const GradedFunction *functions, Criterion criterion) {
    CriterionResult *joined = &file->criteria[criterion];
    const Verdict *worst_verdict = NULL;
    double sharers = 0, earned = 0, not_graded = 0;
    joined->is_met = true;
    for (size_t i = 0; i < file->function_count; i++) {
        const CriterionResult *result = &functions[i].verdict.criteria[criterion];
        if (!shares_in(&functions[i], criterion))
            continue;
        sharers++;
        earned += result->earned;
        not_graded += criterion_not_graded(result);
        joined->is_met &= result->is_met;
        if (worst_verdict == NULL || is_worse(&functions[i].verdict, worst_verdict, criterion))
            worst_verdict = &functions[i].verdict;
    }
    if (worst_verdict == NULL)
        return;
    const CriterionResult *worst = &worst_verdict->criteria[criterion];
    free(joined->summary);
    joined->summary = worst->summary != NULL ? text_copy(worst->summary) : NULL;
    joined->earned = earned / sharers;
    joined->not_graded = not_graded / sharers;
    bool lost_some = rank(worst) > rank(&(CriterionResult){.outcome = OUTCOME_NOT_GRADED});
    joined->outcome = lost_some && earned > 0 ? OUTCOME_PARTIAL : worst->outcome;
}

static void write_line(Verdict *file, const GradedFunction *functions, size_t index) {
    const GradedFunction *function = &functions[index];
    FunctionResult *line = &file->functions[index];
    *line = (FunctionResult){.name = text_copy(function->name), .outcome = OUTCOME_PASS};
    for (int i = 0; i < CRITERIA; i++) {
        const CriterionResult *result = &function->verdict.criteria[i];
        if (result->outcome == OUTCOME_ABSENT || !shares_in(function, i))
            continue;
        double sharers = 0;
        for (size_t j = 0; j < file->function_count; j++)
            sharers += shares_in(&functions[j], i);
        add_share(line, result, file->score.criterion_points[i] / sharers);
        if (rank(result) > rank(&(CriterionResult){.outcome = line->outcome})) {
            line->outcome = result->outcome;
            line->criterion = i;
        }
    }
}

static void move_text(char **to, char **from) {
    if (*from == NULL)
        return;
    free(*to);
    *to = *from;
    *from = NULL;
}

// The picture and the printing of the first function with a problem are the ones to look at. If it
// has none, another function's would only mislead.
static void take_displays(Verdict *file, GradedFunction *functions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Verdict *verdict = &functions[i].verdict;
        if (verdict_exit_code(verdict) == 1) {
            free(file->shown);
            file->shown = NULL;
        }
        move_text(&file->shown, &verdict->shown);
        move_text(&file->printed, &verdict->printed);
        if (verdict_exit_code(verdict) == 1)
            return;
    }
}

// The file reports the time that is furthest behind the reference's.
static void take_timing(Timing *file, const Timing *function) {
    bool implausible = file->implausible || function->implausible;
    if (function->known && (!file->known || function->ratio > file->ratio))
        *file = *function;
    file->implausible = implausible;
}

static void take_results(Verdict *file, const Verdict *function, size_t index) {
    for (size_t i = 0; i < function->finding_count; i++) {
        VerdictFinding finding = function->findings[i];
        finding.function = index + 1;
        verdict_keep_finding(file, &finding);
    }
    take_timing(&file->timing, &function->timing);
    file->on_one_thread |= function->on_one_thread;
    file->case_count += function->case_count;
    if (function->abandoned || (!file->abandoned && function->cause > file->cause))
        file->cause = function->cause;
    file->abandoned |= function->abandoned;
}

// When a grading is abandoned, the other functions' open criteria are not graded either.
static void skip_open_criteria(Verdict *verdict, Cause cause, const char *why) {
    for (int i = 0; i < CRITERIA; i++)
        if (verdict->criteria[i].outcome == OUTCOME_WAITING)
            verdict_skip(verdict, i, cause, why);
}

void functions_settle(Verdict *file, GradedFunction *functions, size_t count,
                      const double *weights) {
    for (size_t i = 0; i < count; i++)
        take_results(file, &functions[i].verdict, i);
    for (size_t i = 0; i < count; i++) {
        if (file->abandoned)
            skip_open_criteria(&functions[i].verdict, file->cause, verdict_why_abandoned(file));
        verdict_settle(&functions[i].verdict, functions[i].speed_share, NULL);
    }
    take_displays(file, functions, count);
    file->functions = memory_new(count, sizeof *file->functions);
    file->function_count = count;
    for (int i = 0; i < CRITERIA; i++)
        if (file->criteria[i].outcome != OUTCOME_ABSENT)
            join_criterion(file, functions, i);
    CriterionResult *output = &file->criteria[CRITERION_OUTPUT];
    if (count > 1 && output->outcome == OUTCOME_PASS) {
        free(output->summary);
        Text summary = {0};
        text_add(&summary, "%d cases of %zu functions", file->case_count, count);
        if (file->on_one_thread && verdict_team_fault(file) != NULL)
            text_add(&summary, ", some run on one thread because of the %s below",
                     verdict_team_fault(file));
        output->summary = text_take(&summary);
    }
    file->score = score_weigh(file->criteria, weights);
    for (size_t i = 0; i < count; i++)
        write_line(file, functions, i);
}
