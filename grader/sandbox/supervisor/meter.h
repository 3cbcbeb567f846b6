// Measures what a process group is using. The kernel's own limits are unsuitable: those on address
// space break CUDA and the sanitizers, and control groups are seldom open to ordinary users.
#pragma once

#include <sys/types.h>

typedef struct {
    long tasks;
    long memory_kib; // In use, not merely reserved. Open files that have no name count too.
} GroupUsage;

GroupUsage meter_group(pid_t group);

// What the folder and all below it take up on disk. An empty file counts as one block.
long meter_folder_kib(const char *path);
