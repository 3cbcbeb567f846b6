// From a call stack to the line of a learner's file, through the program's debugging information.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/command.h"

enum { STACK_DEPTH = 16 };

// Addresses as the program's file has them, innermost first. Frames in libraries are left out.
typedef struct {
    uintptr_t addresses[STACK_DEPTH];
    int count;
} Stack;

typedef struct {
    char file[256]; // Without its folder.
    int line;
} SourceLine;

// The caller's stack. Cheap, and safe in a signal handler once it has been called outside one.
Stack stack_capture(void);

bool stack_equals(const Stack *a, const Stack *b);

// Finds the innermost frame that lies in the file called `wanted`. With NULL, any source file
// outside the project's common/ folder and the toolchain's headers will do.
// This runs addr2line, so call it for what will be reported, not for every event.
bool stack_find_line(const char *program, const Stack *stack, const char *wanted,
                     SourceLine *found);

// The two halves of stack_find_line, for a caller that must run the command in its own way.
// `rows` is what the command printed, and is cut up.
StringList stack_line_command(const char *program, const Stack *stack);
bool stack_read_line(char *rows, const char *wanted, SourceLine *found);
