// A whole program that `inspect` or `profile` builds and runs. It is the user's own, so it runs
// as they would run it: in their folder, with their environment and standard input.
#pragma once

#include "grader/workbook/request.h"

typedef struct {
    const char *root;
    const Request *request;
    StringList files, flags;
    bool cuda;
    char *scratch;
    int runs;
} Specimen;

typedef struct {
    int code;      // If it exited.
    int signal;    // If one ended it: SIGALRM when its time was up.
    char *records; // As common/harness/evidence.h describes them.
    Text errors;   // The end of its standard error, unless that was shown.
} SpecimenRun;

// Takes the files that the request names, or those of the chapter that it names or implies.
// Returns an exit code, having said what is wrong. Close the specimen either way.
int specimen_open(Specimen *specimen, const char *root, const Request *request);
void specimen_close(Specimen *specimen);

// Compiles each file with `compile_flags` and links them as the program `name`. `library` is a
// file in build/lib, or NULL. With no `link_flags` it only compiles. The compiler's words go to
// `output`.
bool specimen_build(const Specimen *specimen, const char *name, const char *compile_flags,
                    const char *link_flags, const char *library, Text *output);

// Shows a compiler's words, with a note if the error is a known one.
void specimen_show_diagnostics(const Text *output);

// The first run's printing is shown. Later ones are silent, and get the input that it got.
SpecimenRun specimen_run(Specimen *specimen, const char *name);
void specimen_run_free(SpecimenRun *run);

// Whether any of its records starts with these fields.
bool specimen_run_has(const SpecimenRun *run, const char *start);
