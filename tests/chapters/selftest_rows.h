// Turns the self-tests of every chapter in the tree into rows for a parameterised test.
#pragma once

#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <stdbool.h>
#include <stdint.h>

// Arrays, not pointers: each row is copied to the process that runs it.
typedef struct {
    char chapter[64];
    char selftest[96];
} SelftestRow;

typedef bool SelftestFilter(bool cuda, const char *selftest);

struct criterion_test_params selftest_rows(SelftestFilter *wanted);

// Whether `make test` runs it. The rest wait for `make test-all`, because nvcc is slow.
bool selftest_is_quick(bool cuda, const char *selftest);

// Fails the current test unless the self-test passes. Only a missing nvcc makes it skip.
void selftest_assert(const SelftestRow *row);
