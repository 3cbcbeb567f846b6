// Puts the report of gcc's address or undefined-behaviour sanitizer into a learner's words.
#pragma once

#include "common/base/text.h"
#include "common/harness/protocol.h"

typedef struct {
    const char *kind;
    int line;
    Text summary;
    const char *advice;
    size_t start; // Where the report begins: what comes before is the program's own printing.
} SanitizerReport;

// False if `errors`, a program's standard error, holds no report. `call` gives the arrays' names,
// and may be NULL. On success the caller frees the summary.
bool sanitizer_read(const char *errors, const char *file_name, const Call *call,
                    SanitizerReport *report);
