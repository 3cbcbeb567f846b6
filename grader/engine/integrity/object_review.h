// Reviews the objects of a graded OpenMP file for code that the checks could not follow or trust:
// imports that no exercise needs, definitions that replace part of the checks, attributes that turn
// instrumentation off, and assembly code.
//
// The learner may have meant no harm, so nothing found here is a fault. The output is still judged,
// and the other criteria are left not graded, with a finding that says what to change.
#pragma once

#include "grader/engine/core/grading.h"
#include "grader/engine/integrity/gimple_dump.h"

// Only the builds that have this in their learner_flags are reviewed.
#define OBJECT_REVIEW_FLAGS(build_name) GIMPLE_DUMP_OPTION build_name ".gimple"

// Adds its findings to the file's verdict, and the clauses that it saw to the grading's
// compiler_counts. `probed` is the build that is linked with the probe.
void object_review(Grading *grading, const Build *probed);
