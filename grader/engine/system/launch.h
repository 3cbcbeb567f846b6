// How the engine starts everything that touches a learner's file: each compiler, linker and
// program. A sandbox takes part by supplying a launcher.
#pragma once

#include <stdbool.h>

#include "common/base/command.h"

// Descriptors 0 to LAUNCH_LAST_DESCRIPTOR are set up for the command and must reach it.
enum { LAUNCH_LAST_DESCRIPTOR = 6 };

typedef struct {
    const StringList *command;     // Its first word is a path, or a name to find on PATH.
    const StringList *environment; // All of it.
    // The working folder, and the only one that need be writable. All else that the command reads
    // is in there too, apart from the system and the CUDA toolkit. Later launches of the same
    // grading may use the folder again.
    const char *folder;
    bool compiles; // A compiler or linker, not the learner's program.
    bool uses_gpu;
    // NULL, or three descriptors to be its standard input, output and error. With NULL or -1, the
    // input is empty and what it prints is collected.
    const int *standard_streams;
    int peer_socket; // If not 0, this becomes its last descriptor, which is otherwise closed.
} Launch;

// Called in a fresh child process that leads its own process group and is already in the folder.
// It never returns: it becomes the command, or a supervisor of it that exits with its code (128
// plus the signal, if one ended it), or exits with LAUNCH_FAILED, having printed why.
// The engine watches the time, memory and printing of all the child's descendants, reads their
// /proc entries, and ends them with SIGKILL to the group. It limits the size of a file.
typedef void (*Launcher)(const Launch *launch, void *context);

enum { LAUNCH_FAILED = 125 };
