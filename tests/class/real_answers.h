// For tests that grade real answers with the real engine. They run inside fixture_open()'s folder.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "common/base/text.h"

// A chapter's solution with its first `from` changed to `to`. With NULL it is unchanged.
const char *solution_with(const char *chapter, const char *from, const char *to);

// Twenty lines that no other seed gives, whatever their variable is called.
const char *invented_code(uint64_t seed, const char *variable);

// Writes sent/STUDENT/FILE, under the chapter's own file name.
void hand_in(const char *student, const char *chapter, const char *source);

bool can_grade_cuda(void);

// Puts a gcc first on PATH that fails on all OpenMP code, and blames a line of the student's file.
void break_gcc(void);

// Runs a line in sh, with $WORKBOOK set to the top of this workbook. Returns its exit code, and
// leaves what it printed in output.txt.
int shell(const char *format, ...) PRINTF_LIKE(1);
// Starts one that is killed when the test ends.
pid_t shell_in_background(const char *line);

#define assert_shell(...) cr_assert_eq(shell(__VA_ARGS__), 0, "%s", get("output.txt"))
