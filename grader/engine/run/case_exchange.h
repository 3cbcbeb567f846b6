// Gives one case to a test process, and to its server if it has one, and collects the results.
#pragma once

#include "grader/engine/run/test_process.h"

// Runs the case and brings its arrays back. False if the program did not get through it.
bool case_exchange_run(TestProcess *tested, Run *run);
