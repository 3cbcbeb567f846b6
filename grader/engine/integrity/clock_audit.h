// Compares the OpenMP probe's counts with the per-thread CPU clocks that the kernel keeps.
//
// The probe runs each member of a team on a real thread, so honest counts leave a mark on those
// clocks. CPU time does not depend on the machine's load, and every limit here is far from what an
// honest run gives.
#pragma once

#include "grader/check/counts.h"
#include "grader/engine/score/verdict.h"
#include "grader/engine/system/usage.h"

// `before` and `after` were read around the case. True if the kernel gave no figures.
bool clock_audit_agrees(const Counts *counts, const TeamUsage *before, const TeamUsage *after);

// Leaves safety and technique not graded, with a finding that says why.
void clock_audit_report(Verdict *verdict);
