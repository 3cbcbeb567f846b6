// Turns the wrong cells of a case into a failure, with a picture of them and their pattern.
#pragma once

#include "grader/check/run.h"

// The engine calls this when the case's function has returned.
void wrong_output_report(Run *run);
