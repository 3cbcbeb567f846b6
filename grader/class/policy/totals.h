// Adds up a student's grades. What is excused or dropped is left out, and the rest is scaled up.
#pragma once

#include "grader/class/policy/gradebook.h"

// Its chapters must have their grades. Also gives the hand-marked items their points.
void totals_add_assignment(const Gradebook *book, Student *student,
                           const LedgerAssignment *assignment);

// Every assignment must have its total.
void totals_add_term(const Gradebook *book, Student *student);
