// A sandbox with programs/attempt.c in its folder, inside a mock workbook of the test's own.
#pragma once

#include <sys/types.h>

#include "grader/sandbox/sandbox.h"

enum { WORKED = 0, REFUSED = 3 }; // attempt.c's exit codes.

typedef struct {
    char level[16];
    bool as_root;
} SandboxMode;

typedef struct {
    Sandbox sandbox;
    char *root;
    char *folder;
    char *secret; // A file in solutions/ that its permissions leave open to everyone.
    bool compiles, uses_gpu;
    pid_t child;
    int output_fd;
    Text output;
} SandboxFixture;

extern SandboxFixture fixture;

// Makes the mock workbook. The test goes on as an ordinary user unless `as_root`.
void fixture_build(bool as_root);
// fixture_build(), then opens the sandbox. Skips the test if this machine cannot give the mode.
void fixture_open(const SandboxMode *mode);
void fixture_close(void);

void fixture_start(const char *line);
// Reads until every process that holds the output has gone, and returns the exit code.
int fixture_wait(void);
int fixture_try(const char *attempt, const char *argument);
