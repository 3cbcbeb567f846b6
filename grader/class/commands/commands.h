// The commands of `grader`. Each is given the arguments from its own name on, as getopt_long
// needs them, and returns the exit code. To add one, declare it here and give it a row in main.c.
#pragma once

#include "grader/class/schedule/job.h"
#include "grader/class/support/exercises.h"

typedef int CommandFunction(const ExerciseList *exercises, int count, char **arguments);

CommandFunction command_class, command_check, command_regrade;
CommandFunction command_close, command_reopen, command_dismiss, command_history;
CommandFunction command_handout, command_gradescope;
CommandFunction command_gradescope_run, command_slurm_task;

// These two take a replacement for job_run, so that tests of everything else can be quick.
int command_class_using(JobFunction *run, const ExerciseList *exercises, int count,
                        char **arguments);
int command_regrade_using(JobFunction *run, const ExerciseList *exercises, int count,
                          char **arguments);
