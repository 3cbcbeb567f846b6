// What this machine offers.
#pragma once

#include <stdbool.h>

// The cores that we may use: the affinity mask, less what a CPU quota takes away. At least 1.
int machine_cores(void);

typedef struct {
    bool usable;
    char name[128];
    int architecture;  // 90 for compute capability 9.0.
    char problem[160]; // Why it is not usable.
} Gpu;

// Asks the driver about the first GPU, in a process of its own.
Gpu machine_gpu(void);
