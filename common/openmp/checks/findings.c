#include "common/openmp/checks/findings.h"

#include <stdio.h>

const SourceLine *findings_line(FindingLog *log, CodeOffset code) {
    return source_lines_find(&log->symbols->lines, code);
}

void findings_report(FindingLog *log, const Finding *finding) {
    log->has_fault |= finding->severity == SEVERITY_FAULT;
    if (!evidence_wanted())
        fflush(stdout); // Keeps the finding in order with what the program prints.
    evidence_finding(finding);
}

void findings_report_once(FindingLog *log, CodeOffset code, Severity severity, const char *kind,
                          const char *summary, const char *advice) {
    bool *done = address_map_get(&log->reported, (uintptr_t)kind << 24 ^ code, sizeof *done);
    if (*done)
        return;
    *done = true;
    const SourceLine *at = findings_line(log, code);
    findings_report(
        log, &(Finding){severity, kind, at->line ? at->file : NULL, at->line, 0, summary, advice});
}
