// Explains a case that a program did not get through: a crash, a hang, a limit, a dead kernel.
#pragma once

#include "grader/engine/run/test_process.h"

// Adds a finding to the verdict, or abandons the grading where the learner is not the cause.
void abnormal_exit_report(Grading *grading, TestProcess *tested, const Run *run);

// Its first step alone. Returns whether the cause lay outside the learner's code.
bool abnormal_exit_report_outside_cause(Grading *grading, const TestProcess *tested);

// The usual causes of a crash with this signal, or NULL.
const char *abnormal_exit_advice(int signal_number);
