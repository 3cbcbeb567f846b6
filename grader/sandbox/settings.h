// The level of isolation and the limits that apply to every launch.
#pragma once

#include "common/base/string_list.h"

typedef enum { ISOLATION_NONE, ISOLATION_LANDLOCK, ISOLATION_BUBBLEWRAP } Isolation;

typedef struct {
    Isolation isolation;
    char *supervisor;    // The path of the program in supervisor/.
    StringList readable; // The system and the compilers.
    long memory_mib;
    long disk_mib;
    long tasks; // Processes and threads together.
} Sandbox;
