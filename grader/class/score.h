// A record's points under a course's rules. Nothing here does I/O.
#pragma once

#include <jansson.h>

#include "grader/course/course.h"
#include "grader/engine/score/score.h"

// With no record, all of the points are not graded.
Score score_of(const json_t *record, const Course *course);

// Rewrites the record's points, its criteria's and the last line of its report by those rules.
void score_apply(json_t *record, const Course *course);

// Each day that has begun counts, once the grace has run out.
int score_days_late(const Course *course, time_t deadline, time_t submitted_at);
double score_late_percent(const Course *course, int days_late);
