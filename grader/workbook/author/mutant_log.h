// The last outcome of each of a chapter's mutants, kept under build/ for `verify --survivors`.
#pragma once

#include "grader/engine/mutation/mutation_test.h"

// One outcome for each of the test's mutants: MUTANT_NOT_GRADED where none is stored.
// The caller frees them.
MutantOutcome *mutant_log_read(const MutationTest *test);

// A log that cannot be written only makes the next `--survivors` grade more.
void mutant_log_write(const MutationTest *test, const MutantOutcome *outcomes);
