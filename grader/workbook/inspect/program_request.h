// What `inspect` and `profile` share: from the command line to a program that is ready to run.
// Both functions return an exit code, having said what is wrong.
#pragma once

#include "grader/engine/user_program.h"
#include "grader/workbook/cli/request.h"

// Takes the files that the request names, or those of the chapter that it names or implies.
// Close the program either way.
int program_request_open(UserProgram *program, const char *root, const Request *request);

// Makes its first `count` builds and shows the compiler's messages, which `output` gets too.
int program_request_build(const UserProgram *program, int count, Text *output);
