// What other processes have used, read from the kernel, so that they cannot misreport it.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum { TREE_MOST_PROCESSES = 64, THREADS_MOST = 512 };

// A process and all its descendants.
typedef struct {
    pid_t members[TREE_MOST_PROCESSES]; // The first so many of them.
    int count;
    double cpu_seconds;  // Of all of them, with the children that they have waited for.
    double memory_bytes; // Of the largest. A sum would count the pages that forks share many times.
    bool busy;           // Some thread is running, or waiting only for a core or a disk.
} ProcessTree;

ProcessTree usage_of_tree(pid_t head);

typedef struct {
    pid_t id;
    double cpu_seconds;
    double delay_seconds; // Spent ready to run, with no core to run on.
} ThreadUsage;

typedef struct {
    ThreadUsage threads[THREADS_MOST]; // Empty where the kernel keeps no such figures.
    int count;
    double cpu_seconds; // Threads that have ended included.
} TeamUsage;

void usage_of_threads(const ProcessTree *tree, TeamUsage *usage);
double usage_own_delay_seconds(void);

// A clock that only goes forward.
double usage_now_seconds(void);
