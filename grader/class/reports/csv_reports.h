// The gradebook as CSV files. Each function writes the whole contents of one file.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "grader/class/ledger/ledger.h"
#include "grader/class/policy/gradebook.h"

// grades.csv: one column for each chapter and each hand-marked item.
void grades_csv_write(const Gradebook *book, FILE *file);
// assignments.csv: one column for each assignment.
void assignments_csv_write(const Gradebook *book, FILE *file);

// The import files leave out students who sent nothing, are not fully graded or are held, because
// importing a blank cell would erase a grade. They return false if no student is known to that
// system.
bool canvas_csv_write(const Gradebook *book, const LedgerAssignment *assignment, FILE *file);
bool moodle_csv_write(const Gradebook *book, const LedgerAssignment *assignment, FILE *file);
