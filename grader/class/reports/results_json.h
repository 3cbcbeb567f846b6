// results.json, version 1: the whole gradebook, for other programs.
// book/appendix-instructor.md lists its fields.
#pragma once

#include <stdio.h>

#include "grader/class/policy/gradebook.h"

void results_json_write(const Gradebook *book, FILE *file);
