// Builds and runs build/ptx-fuzz/mutate-ptx. The test fails if that program crashes.
#pragma once

// Returns the program's output, which the caller frees. Seed 0 runs the file unchanged.
char *mutated_ptx_run(const char *file, int first_seed, int last_seed);

// Also checks that the mutations are rejected, fault and finish, each in many cases.
void mutated_ptx_expect_no_crash(const char *file, int first_seed, int last_seed);
