// Downloads and assertions for the tests that follow a class through a term.
#pragma once

#include "tests/class/fixture.h"

// One assignment, lab, with chapter 04, a deadline on 1 March 2026 and 10% off for each day late.
// `more` continues its [late] section.
void put_late_course(const char *more);

// Each writes one file into a download, for the fake engine to give `points`.
// The student is "a" to "z", and their Canvas id is 1001 to 1026.
void send_canvas(const char *download, char student, int attachment, bool is_late, int points);
// Blackboard's. The time is noon on that day of March 2026.
void send_attempt(const char *download, const char *student, int day, const char *file, int points);

// A student's total for the term, and whether it is held for the assignment.
double total_of(const char *student);
bool is_held(const char *student, const char *assignment);

// Dismisses the one flag whose line in the list has this text.
void dismiss_flag(const char *text);

#define assert_printed(part) assert_has(get("output.txt"), part)
#define assert_total(student, points)                                                              \
    cr_assert_float_eq(total_of(student), points, 1e-9, "%s", get("out/grades.csv"))
#define assert_regrade(arguments, code)                                                            \
    cr_assert_eq(regrade_with_fake_engine(arguments), code, "%s", get("output.txt"))
