// What the commands share: their options, their exit codes and their error messages.
#pragma once

#include "common/base/string_list.h"

enum {
    GRADER_DONE = 0,
    GRADER_WORK_TO_DO = 1, // Only `check`: the file lost points.
    GRADER_NOT_GRADED = 2, // Something could not be graded here. Running again may fix it.
    GRADER_REFUSED = 3,    // Bad arguments or input, or results that could not be written.
};

typedef struct {
    StringList operands;
    const char *out, *course, *assignment, *worksheet, *jobs, *device, *seed; // NULL if not given.
    const char *times, *reason;
    bool undo, no_sandbox, slurm, keep, json, autolab, solutions, show_hidden;
    StringList sbatch;
} CommandOptions;

// `allowed` names the command's options: "out jobs". Either way the caller frees the options.
bool options_read(int count, char **arguments, const char *allowed, CommandOptions *options,
                  Text *error);
void options_free(CommandOptions *options);

// Whether students' code can be run here without access to `paths`, which end in NULL.
// Prints a warning if the isolation is not the strongest.
bool options_check_sandbox(const CommandOptions *options, const char *root,
                           const char *const *paths, Text *error);

// If there is an error, prints it and returns GRADER_REFUSED. Otherwise returns `code`. Frees it.
int options_report_error(int code, Text *error);
