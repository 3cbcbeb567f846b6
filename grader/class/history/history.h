// The ledger's events as people read them: history.csv, and one student's history.
#pragma once

#include <stdio.h>

#include "grader/class/policy/gradebook.h"

// One row for each change to a grade, with the oldest first.
void history_csv_write(const Gradebook *book, FILE *file);

// Prints every event that concerns the student or their files.
void history_print(const Gradebook *book, const Student *student);
