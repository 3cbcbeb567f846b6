// workbook verify --mutants: tests a chapter's cases against the mutants of its reference.
#pragma once

#include "grader/engine/core/catalogue.h"
#include "grader/workbook/cli/request.h"

// The request's words after the first select mutants, by the start of their names.
// Returns the program's exit code.
int verify_mutants(const ChapterFiles *chapter, const Request *request);
