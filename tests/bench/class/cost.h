// Runs a command, and measures the time and memory of all its processes.
#pragma once

#include <stdbool.h>

typedef struct {
    double wall_s;
    double cpu_s;  // The same as busy_s if the kernel allows no performance counters.
    double busy_s; // Summed over our cores. Any other work on the machine counts too.
    long peak_kb;
} Cost;

// Limits this process and its children to two cores, and returns how many they have.
int cost_keep_to_two_cores(void);

// Returns the command's exit code, or -1 if a signal ended it. Its standard output is discarded.
int cost_measure(char *const command[], Cost *cost);

// Runs `grader class FOLDER/download.zip --out FOLDER/out`, likewise.
int cost_of_class(const char *folder, Cost *cost);
