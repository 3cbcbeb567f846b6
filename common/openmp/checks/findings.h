// Sends the checks' findings to the grader, or to standard error, and remembers what was sent.
#pragma once

#include "common/harness/evidence.h"
#include "common/openmp/symbols/names.h"

typedef struct {
    ProgramSymbols *symbols;
    AddressMap reported; // Keyed by kind and position.
    bool has_fault;
} FindingLog;

const SourceLine *findings_line(FindingLog *log, CodeOffset code);

void findings_report(FindingLog *log, const Finding *finding);

// Reports a finding about one position, unless one of that kind was already reported there.
// `kind` must be a string literal.
void findings_report_once(FindingLog *log, CodeOffset code, Severity severity, const char *kind,
                          const char *summary, const char *advice);
