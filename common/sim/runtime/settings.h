// What a simulated program reads from its environment: the variables that start with SIM_.
#pragma once

#include <stdbool.h>

#include "common/sim/model/hardware/device_profile.h"

typedef struct {
    DeviceProfile profile;     // With SIM_SCALED and SIM_MEMORY applied.
    const char *counters_path; // Or NULL.
    char *ptx;                 // The contents of SIM_PTX, or NULL.
    bool checks;
} Settings;

// A value that makes no sense ends the program with a message and status 2: to run on another
// device than the one asked for would be worse.
Settings settings_read(void);

// Ends the program likewise, with errno's reason why the variable's file cannot be used.
_Noreturn void settings_refuse_file(const char *variable, const char *path);
