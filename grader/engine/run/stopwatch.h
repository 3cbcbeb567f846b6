// Sends a case to a test process and, if it is timed, measures it by clocks outside that process.
#pragma once

#include "grader/engine/run/test_process.h"

typedef struct Stopwatch Stopwatch;

Stopwatch *stopwatch_start(const TestProcess *tested, const Run *run);
// False if the program gave no answer.
bool stopwatch_call(Stopwatch *watch, TestProcess *tested, const Call *call);
// Sets the process's `seconds`, and frees the watch.
void stopwatch_stop(Stopwatch *watch, TestProcess *tested);
