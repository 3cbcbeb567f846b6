// The inside of a Run, for the engine and the files of this folder. A check.c never sees it.
#pragma once

#include "common/base/command.h"
#include "grader/check/check.h"
#include "grader/check/counts.h"

typedef struct {
    long index;
    double right, tolerance;
} ExpectedCell;

typedef struct {
    const CallArray *slot;
    ItemType type;
    long rows, columns;
    void *items;  // The check's own copy, which the learner's process cannot reach.
    void *before; // An update as it was given, unless the case is timed.
    ExpectedCell *expected;
    size_t expected_count, wrong_count;
} Array;

typedef struct {
    Criterion criterion;
    char *kind;
    char *summary;
    Text advice;
    int line;
} Failure;

struct Run {
    // Set by the engine.
    const Case *test;
    Random random;
    bool simulated, timed;
    int threads;
    bool (*execute)(Run *run); // Runs the program, and fills in the arrays, counts and printed.
    void *context;
    const Counts *counts; // NULL where none are made.
    const char *printed;

    // Set by the check.
    Call call;
    Array arrays[CALL_MOST_ARRAYS];
    Place place;
    void **scratch;
    size_t scratch_count;
    double bytes, flops;
    bool executed, ran_to_the_end;
    Failure *failures;
    size_t failure_count;
    Text wrong_advice, shown;
    char *misuse; // A mistake in check.c, or NULL.
};

// Turns wrong cells into a failure. The engine calls it when the case's function has returned.
void run_conclude(Run *run);
void run_free(Run *run);

void run_misuse(Run *run, const char *format, ...) PRINTF_LIKE(2);
// NULL, and a misuse, if these are not the items of one of the run's arrays.
Array *run_array(Run *run, const void *items);
// "add with n = 5". The caller frees it.
char *run_title(const Run *run);

double array_item(const Array *array, const void *items, long index);
bool array_is_poison(const Array *array, long index);
bool array_is_wrong(const Array *array, const ExpectedCell *expectation);
