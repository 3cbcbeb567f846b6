// What a USE_LIMIT case may hold against the learner. The simulator ran only a part of it, and
// little time and memory were allowed, so much that can happen in it is no fault.
#pragma once

#include "grader/engine/run/test_process.h"

// Call it after the exchange. Drops the evidence that the sample cannot vouch for, and sets
// tested->undecided if the way in which the program ended means nothing either.
void sampled_case_review(TestProcess *tested);

// A fault at this size also makes the output wrong, although no output was compared.
void sampled_case_judge(const TestProcess *tested, Run *run);
