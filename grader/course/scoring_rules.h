// The part of the course file that changes a chapter's score: the device and the weights of the
// criteria. `make check` and `grader` both read these settings with this module.
#pragma once

#include "common/base/ini.h"
#include "grader/engine/grade.h"

enum { LARGEST_COURSE_FILE_BYTES = 1 << 20, LARGEST_WEIGHT = 1000 };

// The first line of a course file that `grader handout` wrote, and that students may see.
#define HANDOUT_COURSE_HEADING                                                                     \
    "; Your class's rules. `make check` scores by its device and its criteria's weights.\n"

typedef struct {
    char device[32];          // In lower case. Empty if the file names none.
    double weights[CRITERIA]; // As for score_weigh. 1 unless the file says otherwise.
} ScoringRules;

ScoringRules scoring_rules_default(void);

// Each applies one setting. If it is invalid, they return false and add the reason to `problem`.
bool scoring_rules_set_device(ScoringRules *rules, const char *value, Text *problem);
bool scoring_rules_set_weight(ScoringRules *rules, const char *criterion, const char *value,
                              Text *problem);

// Reads these settings from the text of a course file, and ignores all others, because a student's
// workbook may lack the chapters, roster or time zone that they name.
// Returns 0, or the number of the first invalid line, with the reason in `problem`.
int scoring_rules_parse(const char *text, ScoringRules *rules, Text *problem);

// For `make check`: reads ROOT/course.ini, which `grader handout` writes, and applies it to
// `options`, which then point into `rules`. A device that `options` already names is kept.
// A workbook with no course file is not an error.
bool scoring_rules_apply(const char *root, ScoringRules *rules, GradeOptions *options, Text *error);
