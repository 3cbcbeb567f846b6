// The supervisor's command-line options, which ../command_line.c writes.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/command.h"

typedef struct {
    int link;            // The socket of protocol.h.
    uid_t uid;           // The account to become, or 0 to stay as we are.
    bool shared_account; // Other processes count against this account's limit on tasks too.
    bool landlock;       // Restrict access to the paths below. False inside bubblewrap.
    bool best_effort;    // Go on without seccomp where the kernel lacks it.
    StringList readable; // Files and folders.
    StringList devices;  // May be read and written, but nothing can be created among them.
    const char *folder;  // Where it starts, and all that it may write.
    bool builds;         // A compiler: it may make folders and mark files executable.
    long memory_mib;
    long disk_mib;
    long tasks; // Processes and threads together.
    char **command;
} SupervisorOptions;

bool supervisor_options_read(int count, char **arguments, SupervisorOptions *options);
