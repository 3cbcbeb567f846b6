// report.html: the whole class on one page, for the instructor.
#pragma once

#include <stdio.h>

#include "grader/class/policy/gradebook.h"

void class_report_write(const Gradebook *book, FILE *file);
