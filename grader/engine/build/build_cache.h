// The parts of a chapter that are the same for every learner, built once and kept under
// build/chapters/NAME. Each is built again when its command or any of its inputs changes.
// Where that folder cannot be written, they are built in the grading's scratch folder.
//
// Each function returns a path that the caller frees, or NULL with the compiler's words in `error`.
#pragma once

#include <sys/types.h>

#include "grader/engine/core/grading.h"

// check.c as a library to load. This needs no `chapter` in the grading.
char *build_cache_check(const Grading *grading, Text *error);

char *build_cache_driver(const Grading *grading, Build build, Text *error);

// A whole program. `name` is "reference" or "plain".
char *build_cache_baseline(const Grading *grading, const char *name, Build build, Text *error);

// Builds "driver", "reference" or "plain" in another process, so that a chapter's first check keeps
// two cores busy. Await it before asking for that file, and before the grading ends. It reports
// nothing: asking for a file that it could not build tries again, and says why.
pid_t build_cache_prefetch(const Grading *grading, const char *name, Build build);
void build_cache_await(pid_t helper);
