// Writes everything in a results folder that people and other programs read.
#pragma once

#include "grader/class/store.h"
#include "grader/course/course.h"

// Prints a summary and returns the command's exit code. With GRADER_REFUSED, `error` says why.
int publish(Store *store, const Course *course, Text *error);
