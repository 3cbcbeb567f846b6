// The command line of `class`, `regrade` and `check`, and the two things that all of them do.
#pragma once

#include "common/base/command.h"

typedef struct {
    StringList operands;
    const char *out, *course, *assignment, *worksheet, *jobs, *device, *seed; // NULL if not given.
    bool no_sandbox, slurm, keep, json, autolab;
    StringList sbatch;
} Options;

// `allowed` names the command's options: "out jobs".
// Either way the caller frees the options.
bool options_read(int count, char **arguments, const char *allowed, Options *options, Text *error);
void options_free(Options *options);

// Whether students' code can be run here, out of sight of `paths`, which end in NULL.
// Prints what is weaker than it could be.
bool options_check_sandbox(const Options *options, const char *const *paths, Text *error);

// Prints the error, if there is one, frees it, and returns the exit code.
int options_conclude(int code, Text *error);
