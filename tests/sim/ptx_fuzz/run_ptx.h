// Parses PTX and runs each of its kernels, with the checks and then without. Build it with
// sanitizers: whatever the text is, it must return without a sanitizer's report.
#pragma once

#include <stddef.h>

typedef enum { PTX_REJECTED, PTX_FAULTED, PTX_FINISHED, PTX_OUTCOMES } PtxOutcome;

PtxOutcome run_ptx(const char *text, size_t length);
