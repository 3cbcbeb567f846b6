// Completes a Moodle download from its grading worksheet, which alone has the students' email
// addresses, the times of submission and the members of each group.
#pragma once

#include "grader/class/intake/submission.h"
#include "grader/class/intake/worksheet.h"

// A group's submission is replaced by a copy for each member. The times are used only if
// `is_current`, because a worksheet from an earlier run describes earlier files.
void moodle_complete(Download *download, const Worksheet *worksheet, bool is_current);

// The `team` of the files that a group with this identity sent. The caller frees it.
char *moodle_team_name(const Identity *group);
