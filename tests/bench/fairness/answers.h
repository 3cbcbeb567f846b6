// Variations on chapter 04's solution. Each passes every check but speed, so each is timed.
#pragma once

// `solution` is the reference's source, and `number` chooses among the variations of one kind.
// The caller frees the source that is returned.
typedef char *AnswerWriter(const char *solution, int number);

char *answer_solution(const char *solution, int number);

// At the timed size, the threads have even shares, but only one works at a time.
char *answer_serial(const char *solution, int number);

// It does 1.6 times the work, with the grader's team or with 3, 16 or 64 threads.
char *answer_slower(const char *solution, int number);
