// Gives each run of a user's program the same standard input. The first run reads ours, as it is
// typed, and a copy is kept for the later runs.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int descriptor; // For the program to read.
    pid_t relay;    // The process that passes our input on, or -1.
} ReplayedInput;

// `copy_path` is the file that holds the copy.
ReplayedInput input_replay_open(const char *copy_path, bool is_first_run);
void input_replay_close(ReplayedInput *input);
