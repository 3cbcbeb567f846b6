// How many days late each file is, by the deadlines and extensions of the course file.
#pragma once

#include "grader/class/policy/gradebook.h"

// Sets each grade's days late, penalty and points, except where an override has set them.
// Adds a note wherever the time of submission is not known.
void lateness_apply(Gradebook *book);
