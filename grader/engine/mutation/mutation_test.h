// Mutation testing of a chapter's cases, shared by the tests and `workbook verify --mutants`.
// Each mutant of the reference must lose points, unless it is recorded as harmless.
#pragma once

#include "grader/engine/core/options.h"
#include "grader/engine/mutation/harmless.h"
#include "grader/engine/mutation/mutant.h"

enum { MUTATION_SEED = 48211 }; // The records hold for this seed, on the simulator.

typedef enum {
    MUTANT_CAUGHT,
    MUTANT_INVALID,   // It does not compile, and is not counted.
    MUTANT_SAME_CODE, // It compiles to the same code as the reference.
    MUTANT_SURVIVED,
    MUTANT_NOT_GRADED,   // The machine is at fault.
    MUTANT_BROKE_GRADER, // The workbook or the chapter's check is at fault.
    MUTANT_OUTCOMES
} MutantOutcome;

typedef struct {
    const ChapterFiles *chapter;
    GradeOptions options; // MUTATION_SEED and the simulator, unless the caller changes them.
    char *scratch;        // A folder for the file that is being graded.
    char *reference;
    char *reference_assembly; // NULL until it is needed.
    Mutants mutants;
    HarmlessRecords records;
} MutationTest;

// Makes the mutants and reads the records. On failure `error` says why. Close it either way.
bool mutation_test_open(MutationTest *test, const ChapterFiles *chapter, Text *error);
void mutation_test_close(MutationTest *test);

// These add one line to `detail`: the finding that caught the file, or why it was not graded.
// The other outcomes mean nothing unless the reference's is MUTANT_SURVIVED.
MutantOutcome mutation_test_grade_reference(const MutationTest *test, Text *detail);
MutantOutcome mutation_test_grade(MutationTest *test, const Mutant *mutant, Text *detail);

// Whether all is well: a mutant survives if it has a record, and only then.
bool mutation_test_accepts(const MutationTest *test, const Mutant *mutant, MutantOutcome outcome);

// Whether no mutant has the record's name, as when its statement has changed.
bool mutation_test_is_stale(const MutationTest *test, const HarmlessRecord *record);
